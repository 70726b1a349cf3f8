#pragma once

#include "ui/state/view_state.h"

#include <QWidget>

namespace relaylens::theme {
class Label;
} // namespace relaylens::theme

namespace relaylens::readiness {

/// Explains log_bin and the three values of binlog_format, and says which servers have which.
class BinlogPage : public QWidget {
    Q_OBJECT

public:
    BinlogPage();

    void show_servers(std::span<const state::Server* const> servers);

private:
    using Sections = std::initializer_list<std::pair<QString, QString>>;

    QWidget* make_card(const QString& name, const QString& subtitle, Sections sections, Qt::Orientation flow);

    std::map<QString, theme::Label*> users_; ///< By the name of the card.
};

} // namespace relaylens::readiness
