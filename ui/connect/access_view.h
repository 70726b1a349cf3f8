#pragma once

#include "models/mysql/probe/access_check.h"

#include <QWidget>

namespace relaylens::connect {

/// The outcome of a successful test: the connection, each privilege, and the GRANTs to copy.
class AccessView : public QWidget {
    Q_OBJECT

public:
    explicit AccessView(const mysql::AccessReport& report);
};

} // namespace relaylens::connect
