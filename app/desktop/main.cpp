#include "app/options/connection_arguments.h"
#include "app/options/parse_arguments.h"
#include "app/window/main_window.h"
#include "models/base/diagnostic_log.h"
#include "models/base/text.h"
#include "models/platform/io/files.h"
#include "models/platform/io/stop_signals.h"

#include <QApplication>
#include <QPointer>
#include <fmt/format.h>

namespace relaylens::desktop {
namespace {

using namespace Qt::StringLiterals;

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

int complain(std::string_view message, int status) {
    for (const auto line : split(message, '\n'))
        fmt::print(stderr, "relaylens-gui: {}\n", printable(line));
    return status;
}

struct Arguments {
    options::Program parser{"relaylens-gui"};
    options::ConnectionArguments connection{parser, options::ConnectionArguments::Discover::Yes};
    std::vector<std::string> sources;
    std::string history_file;
    bool demo = false;

    Arguments() {
        options::add_verbose_flag(parser);
        auto* named =
            parser.add_option("SOURCE", sources,
                              "A server as [user@]host[:port] or by its saved name, or a binlog, index file "
                              "or folder. With no server, the saved ones");
        parser.add_option("--history", history_file, "Where to record and read lag")->type_name("FILE");
        parser.add_flag("--demo", demo, "Start four local servers and watch them")
            ->excludes(named, "--host", "--port");
    }

    /// May ask for a password.
    window::Startup startup() const {
        if (demo)
            return {.history_file = history_file, .demo = demo::DemoOptions()};
        window::Startup startup{.allowed_patterns = connection.allowed_patterns(),
                                .history_file = history_file};
        std::vector<std::string> servers;
        for (const auto& source : sources) {
            if (options::is_server_argument(source))
                servers.push_back(source);
            else
                startup.binlogs.emplace_back(source);
        }
        startup.servers = connection.named_servers(servers, connect::ask_password_and_wait);
        return startup;
    }
};

bool has_display() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* name) { return !qEnvironmentVariableIsEmpty(name); });
}

int show_window(const Arguments& arguments, char** argv) {
    if (!has_display())
        throw Error("There is no display to open a window on. `relaylens status` works in a terminal.");
    const auto stop = stop_on_signals();
    int only_the_name = 1;
    QApplication application(only_the_name, argv);
    QApplication::setApplicationName(u"Relaylens"_s);
    QApplication::setDesktopFileName(u"relaylens"_s); // Wayland finds the icon by it.
    theme::apply();
    const std::stop_callback close_on_signal(stop, [&] {
        QMetaObject::invokeMethod(&application, [] { QApplication::exit(); }, Qt::QueuedConnection);
    });

    auto* window = new window::MainWindow(arguments.startup());
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
    const int status = QApplication::exec();
    // A signal leaves windows open, and only their destructors save the last samples and end the demo.
    for (const auto& open :
         QApplication::topLevelWidgets() | std::ranges::to<std::vector<QPointer<QWidget>>>())
        delete qobject_cast<window::MainWindow*>(open);
    return status;
}

int run(int argc, char** argv) {
    make_new_files_private(); // Those that Qt writes.
    keep_recent_diagnostics();
    Arguments arguments;
    try {
        options::parse_arguments(arguments.parser, argc, argv);
        return show_window(arguments, argv);
    } catch (const CLI::Success& help) {
        return arguments.parser.exit(help);
    } catch (const CLI::ParseError& mistake) {
        return complain(fmt::format("{}\nSee --help.", mistake.what()), exit_usage);
    } catch (const UsageError& mistake) {
        return complain(mistake.what(), exit_usage);
    } catch (const Cancelled&) {
        return exit_failure;
    } catch (const std::exception& failure) {
        return complain(failure.what(), exit_failure);
    }
}

} // namespace
} // namespace relaylens::desktop

int main(int argc, char** argv) {
    return relaylens::desktop::run(argc, argv);
}
