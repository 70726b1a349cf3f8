#include "models/mysql/connection_options.h"

#include "models/base/text.h"

namespace relaylens::mysql {

std::string ConnectionOptions::address() const {
    return socket.empty() ? host_and_port(host, port) : socket;
}

} // namespace relaylens::mysql
