#include "models/platform/io/stop_signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace relaylens {
namespace {

// Posting a semaphore is one of the few things that a signal handler may do.
sem_t signalled;

std::string fatal_text;
int fatal_status = 0;

} // namespace

std::stop_token stop_on_signals() {
    ::sem_init(&signalled, 0, 0);
    struct sigaction action{};
    action.sa_handler = [](int) { ::sem_post(&signalled); };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction inherited{};
        ::sigaction(number, nullptr, &inherited);
        if (number != SIGHUP || inherited.sa_handler != SIG_IGN) // respects nohup
            ::sigaction(number, &action, nullptr);
    }
    std::signal(SIGPIPE, SIG_IGN);

    std::stop_source source;
    std::thread([source]() mutable {
        while (::sem_wait(&signalled) != 0) {
        }
        source.request_stop();
    }).detach();
    return source.get_token();
}

void exit_on_fatal_signals(std::string last_words, int status) {
    fatal_text = std::move(last_words);
    fatal_status = status;
    struct sigaction action{};
    action.sa_handler = [](int) {
        std::ignore = ::write(STDOUT_FILENO, fatal_text.data(), fatal_text.size());
        ::_exit(fatal_status);
    };
    for (const int number :
         {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGQUIT, SIGSEGV, SIGUSR1, SIGUSR2, SIGXCPU})
        ::sigaction(number, &action, nullptr);
}

} // namespace relaylens
