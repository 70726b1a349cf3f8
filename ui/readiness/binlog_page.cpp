#include "ui/readiness/binlog_page.h"

#include "models/topology/graph.h"
#include "ui/readiness/entries.h"
#include "ui/readiness/paragraph.h"
#include "ui/theme/card.h"
#include "ui/theme/text.h"

#include <QBoxLayout>

namespace relaylens::readiness {

using namespace Qt::StringLiterals;

BinlogPage::BinlogPage() {
    auto* log_bin = make_card(
        u"log_bin"_s, tr("Whether the server keeps a binlog"),
        {{tr("What it does"), tr("Every committed change is appended to the binlog. Replicas, CDC tools and "
                                 "point-in-time restores all read it, and so does Relaylens.")},
         {tr("Cost"),
          tr("Disk for as long as binlogs are kept, and with sync_binlog = 1 one more flush for each "
             "group of commits. Switching it on or off takes a restart.")},
         {tr("Risk when off"),
          tr("The server can replace no source, and a restore ends at its last backup. It is "
             "off by default in MySQL 5.7 and MariaDB, and on from MySQL 8.0.")}},
        Qt::Horizontal);
    auto* formats = new QHBoxLayout;
    const auto add_format = [&](const QString& name, const QString& subtitle, const QString& logs,
                                const QString& cost, const QString& risk) {
        formats->addWidget(make_card(u"binlog_format = "_s + name, subtitle,
                                     {{tr("What is logged"), logs}, {tr("Cost"), cost}, {tr("Risk"), risk}},
                                     Qt::Vertical),
                           1);
    };
    add_format(
        u"ROW"_s, tr("Recommended"),
        tr("Each changed row, as it was and as it became. MySQL's default, and what CDC tools need."),
        tr("One UPDATE of a million rows logs a million rows, on disk and over the network."),
        tr("Without a primary key, a replica may scan the table for each row and fall far behind. Whoever "
           "reads the binlog sees the data."));
    add_format(
        u"STATEMENT"_s, {}, tr("The SQL itself, which each replica runs again."),
        tr("The smallest binlog, but replicas repeat all the work of a slow statement, and INSERT … SELECT "
           "locks more rows."),
        tr("UUID(), SYSDATE() or LIMIT can give another result on a replica, which then differs in silence. "
           "InnoDB refuses writes under READ COMMITTED. No CDC, and no undo."));
    add_format(
        u"MIXED"_s, {},
        tr("Statements, but rows for those that the server knows to be unsafe. MariaDB's default."),
        tr("Mostly that of STATEMENT, with bursts of rows where it switches."),
        tr("A replica that already differs drifts further with no error. CDC tools miss what is logged as a "
           "statement. MySQL has deprecated all formats but ROW since 8.0.34."));

    auto* column = new QVBoxLayout(new QWidget);
    column->setContentsMargins({});
    column->setSpacing(theme::gap);
    column->addWidget(log_bin);
    column->addLayout(formats, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(scrolling(column->parentWidget()));
}

QWidget* BinlogPage::make_card(const QString& name, const QString& subtitle, Sections sections,
                               Qt::Orientation flow) {
    auto* column = new QVBoxLayout(new QWidget);
    column->setContentsMargins(theme::padding, theme::gap, theme::padding, theme::gap);
    column->setSpacing(theme::gap);
    column->addWidget(users_[name] = top_paragraph({}, theme::Tone::Accent));
    auto* parts = new QBoxLayout(flow == Qt::Horizontal ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    parts->setSpacing(flow == Qt::Horizontal ? 3 * theme::padding : theme::gap);
    for (const auto& [heading, text] : sections) {
        auto* part = new QVBoxLayout;
        part->setSpacing(2);
        part->addWidget(top_paragraph(heading, theme::Tone::Muted));
        part->addWidget(top_paragraph(text), 1);
        parts->addLayout(part, flow == Qt::Horizontal ? 1 : 0);
    }
    column->addLayout(parts);
    column->addStretch(1);
    auto* card = new theme::Card(name);
    card->set_subtitle(subtitle);
    card->add_body(column->parentWidget());
    return card;
}

void BinlogPage::show_servers(std::span<const state::Server* const> servers) {
    constexpr qsizetype max_named = 4;
    std::map<QString, QStringList> names;
    QStringList without;
    for (const auto* server : servers) {
        if (!is_answering(*server))
            continue;
        const auto& settings = *server->status->settings;
        (settings.log_bin ? names[u"log_bin"_s] : without).append(theme::qt(server->name));
        if (settings.log_bin)
            names[u"binlog_format = "_s + theme::qt(settings.binlog_format)].append(theme::qt(server->name));
    }
    for (const auto& [name, label] : users_) {
        QString text = names[name].isEmpty() ? tr("Used by none of these servers.")
                                             : tr("Used by %1.").arg(some_names(names[name], max_named));
        if (name == u"log_bin" && !without.isEmpty())
            text += u' ' + tr("Off on %1.").arg(some_names(without, max_named));
        label->setText(text);
        label->set_tone(names[name].isEmpty() ? theme::Tone::Muted : theme::Tone::Accent);
    }
}

} // namespace relaylens::readiness
