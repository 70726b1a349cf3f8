#pragma once

#include <QObject>

#include <memory>

namespace relaylens::test {

std::unique_ptr<QObject> chart_suite();
std::unique_ptr<QObject> details_suite();
std::unique_ptr<QObject> findings_suite();
std::unique_ptr<QObject> gtids_suite();
std::unique_ptr<QObject> job_runner_suite();
std::unique_ptr<QObject> layout_suite();
std::unique_ptr<QObject> readiness_suite();
std::unique_ptr<QObject> topology_suite();

} // namespace relaylens::test
