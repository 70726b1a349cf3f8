#pragma once

#include "models/base/error.h"

namespace relaylens::mysql {

/// An error from the server or the client library.
class ServerError : public Error {
public:
    ServerError(unsigned code, const std::string& message) : Error(message), code_(code) {}

    /// MySQL's error number.
    unsigned code() const { return code_; }
    /// The account was turned away. Trying again unchanged may lock it.
    bool login_refused() const;
    /// The account lacks a privilege.
    bool access_denied() const;
    /// The server is out of reach or the connection is gone. Trying again later may work.
    bool connection_lost() const;

private:
    unsigned code_;
};

struct ConnectionOptions;

/// Words a failure to connect with its cause and remedy.
ServerError explain_connect_failure(unsigned code, const std::string& message,
                                    const ConnectionOptions& options);

} // namespace relaylens::mysql
