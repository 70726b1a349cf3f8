#include "models/base/diagnostic_log.h"
#include "tests/integration/window/suites.h"

#include <QApplication>
#include <QTest>

/// With a first argument of a suite's name, runs only that suite and hands it the other arguments.
int main(int argc, char** argv) {
    using namespace relaylens::test;
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    relaylens::keep_recent_diagnostics();
    const QApplication application(argc, argv);
    auto arguments = QApplication::arguments();
    const QString only = arguments.size() > 1 ? arguments.takeAt(1) : QString();
    int failures = 0;
    for (const auto& [name, make] : {std::pair{u"demo", &demo_suite},
                                     {u"history", &history_suite},
                                     {u"names", &names_suite},
                                     {u"servers", &servers_suite},
                                     {u"trace", &trace_suite}}) {
        if (only.isEmpty() || only == name)
            failures += QTest::qExec(make().get(), arguments);
    }
    return failures == 0 ? 0 : 1;
}
