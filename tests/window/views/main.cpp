#include "tests/window/views/suites.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QTest>

int main(int argc, char** argv) {
    using namespace relaylens::test;
    const QApplication application(argc, argv);
    relaylens::theme::apply();
    int failures = 0;
    for (const auto make : {chart_suite, details_suite, findings_suite, gtids_suite, job_runner_suite,
                            layout_suite, readiness_suite, topology_suite})
        failures += QTest::qExec(make().get(), argc, argv);
    return failures == 0 ? 0 : 1;
}
