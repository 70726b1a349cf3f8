#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace relaylens {

/// A failure whose message is fit to show to the user: cause, place and, if there is one, remedy.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Something the user typed cannot be understood. The command line exits with status 2.
class UsageError : public Error {
public:
    using Error::Error;
};

/// Work ended early because its stop token was triggered. Never shown to the user.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

/// A failed system call, worded as `action` and the system's reason: "Cannot open x: Permission denied".
class SystemError : public Error {
public:
    SystemError(const std::string& action, std::error_code code)
        : Error(action + ": " + code.message()), code_(code) {}

    std::error_code code() const { return code_; }

private:
    std::error_code code_;
};

} // namespace relaylens
