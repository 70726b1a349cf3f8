#include "ui/events/events_view.h"

#include "models/base/text.h"
#include "ui/events/cache_button.h"
#include "ui/events/cell_view.h"
#include "ui/events/exporter.h"
#include "ui/events/filter_edit.h"
#include "ui/events/gap_button.h"
#include "ui/events/inspector.h"
#include "ui/events/list_card.h"

#include "ui/events/open_log.h"
#include "ui/events/transaction_list.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QFile>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QSplitter>
#include <QStackedLayout>
#include <QTimer>

namespace relaylens::events {

using namespace std::chrono_literals;
using namespace Qt::StringLiterals;

namespace {

/// A time without a zone is in the one that the list shows.
log::Place read_place(const std::string& text, Zone zone) {
    try {
        return zone == Zone::Utc ? parse_time(text + " UTC", wall_now()) : log::parse_place(text, wall_now());
    } catch (const UsageError&) {
        return log::parse_place(text, wall_now());
    }
}

} // namespace

class EventsView::Parts {
public:
    Parts(EventsView& view, log::CaptureCache cache)
        : sources(new QMenu(&view)), list_card(new ListCard(sources)), view_(view), cache_(std::move(cache)),
          inspector_(new Inspector), pages_(new QStackedLayout(&view)) {
        sources->setObjectName("sourceMenu");
        schema_menu_ = new QMenu(tr("Take column names from"), &view);
        schema_menu_->setObjectName("schemaMenu");
        connect(sources, &QMenu::aboutToShow, &view, [this] {
            schema_menu_->menuAction()->setVisible(log && !log->server() && !servers.empty());
        });
        pages_->addWidget(welcome_page());
        QSplitter* panes = theme::splitter(Qt::Vertical, {{list_card, 1}, {inspector_, 1}});
        pages_->addWidget(panes);
        offer({});

        TransactionList& list = list_card->list();
        connect(&list, &TransactionList::transaction_selected, &view, std::bind_front(&Parts::inspect, this));
        connect(inspector_, &Inspector::touched, &view, [&list] { list.set_following(false); });
        connect(list_card, &ListCard::place_entered, &view,
                [this](const QString& text) { go_to(text.toStdString()); });
        connect(list_card, &ListCard::erase_clicked, &view,
                [this] { log && log->server() ? log->erase() : show(nullptr); });
        add_cache_controls();
        FilterEdit& filter = list_card->filter_edit();
        connect(&filter, &FilterEdit::applied, &view, [this, &filter] {
            if (filter.filter().needs_changes())
                inspect_again();
        });
        connect(inspector_, &Inspector::filter_wanted, &filter, &FilterEdit::narrow);
        connect(inspector_, &Inspector::history_wanted, &filter,
                [&filter](const QString& text, const QString& replaced) {
                    if (replaced.isEmpty() || filter.text() == replaced)
                        filter.apply(text);
                });
        connect(inspector_, &Inspector::reported, list_card, &ListCard::report);
        connect(inspector_, &Inspector::copy_wanted, &view,
                [this](report::Extract extract, report::ExtractFormat format) {
                    extract.schema = log->schema();
                    list_card->exporter().copy(extract, format);
                });
        timer_.setInterval(30ms);
        connect(&timer_, &QTimer::timeout, &view, [this] { refresh(); });
    }

    void offer(const std::vector<monitor::ServerDefinition>& offered) {
        servers = offered;
        sources->clear();
        schema_menu_->clear();
        for (const monitor::ServerDefinition& server : servers) {
            const QString name = theme::plain_caption(items::line_text(server.display_name()));
            sources->addAction(name, &view_, [this, server] { view_.open_server(server); });
            schema_menu_->addAction(name, &view_, [this, server] { take_schema_from(server); });
        }
        sources->addSeparator();
        sources->addAction(tr("Open binlog…"), &view_, &EventsView::choose_files);
        sources->addMenu(schema_menu_);
        pick_server_->setVisible(!servers.empty());
    }

    bool shows(const monitor::ServerDefinition& server) const {
        return log && log->server() && !log->earlier() && log->server()->connection == server.connection;
    }

    void show_server(const monitor::ServerDefinition& server,
                     const std::optional<log::LogCopy>& earlier = {}) {
        show(std::make_unique<OpenLog>(server, cache_, earlier));
    }

    /// `opened` may be null.
    void show(std::unique_ptr<OpenLog> opened) {
        inspect_nothing();
        list_card->show_log(opened.get());
        log = std::move(opened);
        pages_->setCurrentIndex(log ? 1 : 0);
        cache_button_->setVisible(log && log->server());
        if (!log) {
            timer_.stop();
            return announce({});
        }
        connect(log.get(), &OpenLog::found, &view_, std::bind_front(&Parts::reveal, this));
        connect(log.get(), &OpenLog::not_found, &view_,
                [this](const QString& why) { list_card->report(why); });
        connect(log.get(), &OpenLog::index_replaced, &view_, [this](bool same_log) { list_anew(same_log); });
        connect(log.get(), &OpenLog::log_changed, &view_, [this] {
            list_card->report(
                tr("%1 has been reset, restored or replaced, and this is its new binlog. What was "
                   "captured before is in the Cache menu, and may lack the old log's last transactions.")
                    .arg(log->name()),
                theme::Tone::Warning);
        });
        // The log must outlive its own signal.
        connect(log.get(), &OpenLog::erased, &view_, [this] { show(nullptr); }, Qt::QueuedConnection);
        list_card->list().set_following(false);
        timer_.start();
        refresh();
    }

    void go_to(std::string text, std::uint64_t change = 0) {
        sought_change_ = change;
        // A GTID may be typed as it is shown, with its server's name.
        text = trimmed(text);
        for (const auto& [uuid, name] : server_names) {
            if (text.starts_with(name + ':'))
                text.replace(0, name.size(), uuid.text());
        }
        try {
            log->seek(read_place(text, list_card->zone()));
        } catch (const UsageError& error) {
            list_card->report(theme::qt(error.what()));
        }
    }

    void refresh() {
        log->refresh();
        list_card->refresh(view_.isVisible() && !inspector_->loading());
        const bool any = log->session().index()->bounds().size() > 0;
        inspector_->setVisible(any);
        if (!any && inspected_)
            inspect_nothing();
        announce(log->status_text());
    }

    QMenu* sources;
    ListCard* list_card;
    std::vector<monitor::ServerDefinition> servers;
    std::map<gtid::Uuid, std::string> server_names;
    std::unique_ptr<OpenLog> log;
    QString status_text;

private:
    QWidget* welcome_page() {
        auto* page = new theme::EmptyState(
            tr("See what was written"),
            tr("Stream a server's binlog, or open binlog files. A stream costs the server as much as one "
               "more replica. Its rows go to a cache on this disk, and are erased when you quit, unless you "
               "choose to keep them in the Cache menu."));
        pick_server_ = page->add_button(tr("Stream from a server"), theme::ButtonKind::Primary);
        pick_server_->setObjectName("serverPicker");
        pick_server_->setMenu(sources);
        connect(page->add_button(tr("Open binlog…")), &QPushButton::clicked, &view_,
                &EventsView::choose_files);

        auto* usage = new CacheButton(cache_, CacheButton::Caption::WithUsage);
        auto* failure = new theme::Notice;
        connect(usage, &CacheButton::failed, failure,
                [failure](const QString& why) { failure->set_message(why); });
        usage->clear_up_after_crash();
        auto* whole = new QWidget;
        auto* lines = new QVBoxLayout(whole);
        lines->addWidget(page, 1);
        lines->addWidget(failure);
        lines->addWidget(usage, 0, Qt::AlignRight);
        return whole;
    }

    void add_cache_controls() {
        GapButton* gaps = &list_card->gap_button();
        connect(gaps, &GapButton::show_wanted, &view_, [this](const log::Gap& gap) {
            list_card->reveal(std::min(gap.next, log->session().index()->bounds().end - 1));
        });
        connect(gaps, &GapButton::fetch_wanted, &view_, [this](const log::Gap& gap) {
            list_card->list().set_following(false);
            log->fill(gap);
        });

        cache_button_ = new CacheButton(cache_, CacheButton::Caption::Short);
        list_card->add_tool(cache_button_);
        connect(cache_button_, &CacheButton::failed, &view_,
                [this](const QString& why) { list_card->report(why); });
        connect(cache_button_, &CacheButton::erased, &view_, [this] {
            if (log && log->server())
                log->erase();
        });
        connect(cache_button_, &CacheButton::menu_wanted, &view_,
                [this](QMenu* menu) { offer_copies(*menu); });

        connect(&list_card->list(), &TransactionList::following_changed, &view_, [this](bool following) {
            if (following && log && log->server() && !log->earlier())
                log->session().resume();
        });
    }

    void offer_copies(QMenu& menu) {
        const log::ServerSession::Holdings& holdings = log->holdings();
        if (!holdings.shown)
            return;
        menu.addAction(tr("Copy the folder's path, for mysqlbinlog"), &view_,
                       [folder = holdings.shown->folder()] {
                           QGuiApplication::clipboard()->setText(theme::qt(folder.native()));
                       });
        const monitor::ServerDefinition server = *log->server();
        if (log->earlier())
            menu.addAction(tr("Back to the present log"), &view_,
                           [this, server] { view_.open_server(server); });
        for (const auto& [copy, time] : holdings.earlier) {
            if (copy != holdings.shown)
                menu.addAction(
                    tr("Earlier log, from %1").arg(theme::qt(format_time(time, list_card->zone()))), &view_,
                    [this, server, copy] { show_server(server, copy); });
        }
    }

    void list_anew(bool same_log) {
        TransactionList& list = list_card->list();
        const log::SortKey key = list.query().key;
        const bool descending = list.query().descending;
        list_card->run_query();
        if (!same_log)
            return inspect_nothing();
        const auto number = inspected_ ? log->session().index()->seek(*inspected_) : std::nullopt;
        reselecting_ = number && !list.following();
        list.restore_order(key, descending, reselecting_ ? number : std::nullopt);
    }

    void reveal(log::TransactionNumber number) {
        pinned_ = {number, std::exchange(sought_change_, 0)};
        const auto shown = list_card->list().transaction_shown();
        list_card->reveal(number);
        if (shown && shown->number == number)
            inspect_again();
    }

    void inspect_nothing() {
        pinned_ = {};
        inspected_.reset();
        inspector_->clear();
        Q_EMIT view_.transaction_shown(nullptr, false);
    }

    void inspect(const log::IndexedTransaction& transaction) {
        const bool same = std::exchange(inspected_, transaction.place()) == transaction.place();
        if (std::exchange(reselecting_, false) && same)
            return;
        const log::Filter& filter = list_card->filter_edit().filter();
        const bool pinned = pinned_.change > 0 && pinned_.number == transaction.number && filter.empty();
        inspector_->show_transaction(log->source_of(transaction),
                                     list_card->list().transactions().name_of(transaction), filter,
                                     pinned ? std::optional(pinned_.change) : std::nullopt);
        Q_EMIT view_.transaction_shown(&transaction, !list_card->list().following() && !log->awaited());
    }

    void take_schema_from(const monitor::ServerDefinition& server) {
        log->take_schema_from(server.connection);
        list_card->run_query();
        inspect_again();
    }

    void inspect_again() {
        if (const auto transaction = list_card->list().transaction_shown())
            inspect(*transaction);
    }

    void announce(const QString& text) {
        if (std::exchange(status_text, text) != text)
            Q_EMIT view_.status_changed(text);
    }

    EventsView& view_;
    log::CaptureCache cache_;
    Inspector* inspector_;
    QStackedLayout* pages_;
    QPushButton* pick_server_ = nullptr;
    QMenu* schema_menu_ = nullptr;
    CacheButton* cache_button_ = nullptr;
    /// What the inspector shows, and whether the list is about to select it again in a new index.
    std::optional<log::FilePosition> inspected_;
    bool reselecting_ = false;
    /// The change to open at: while its transaction is sought, and once that is found.
    std::uint64_t sought_change_ = 0;
    struct {
        log::TransactionNumber number{};
        std::uint64_t change = 0;
    } pinned_;
    QTimer timer_;
};

EventsView::EventsView(const std::filesystem::path& cache_folder, const std::filesystem::path& quota_file,
                       QWidget* parent)
    : QWidget(parent),
      parts_(std::make_unique<Parts>(*this, log::CaptureCache(cache_folder, quota_file).for_window())) {
    setContentsMargins(theme::gap, theme::gap, theme::gap, theme::gap);
}

EventsView::~EventsView() = default;

void EventsView::set_servers(const std::vector<monitor::ServerDefinition>& servers) {
    if (servers != parts_->servers)
        parts_->offer(servers);
}

void EventsView::set_server_names(const std::map<gtid::Uuid, std::string>& names) {
    parts_->server_names = names;
    parts_->list_card->list().transactions().set_server_names(names);
}

void EventsView::note_delays(const replication::Snapshot& snapshot) {
    list_card().list().transactions().note_delays(snapshot);
}

void EventsView::set_zone(Zone zone) {
    parts_->list_card->set_zone(zone);
}

QStringList EventsView::filters_to_save() const {
    return list_card().filter_edit().filters_to_save();
}

void EventsView::set_saved_filters(const QStringList& filters) {
    list_card().filter_edit().set_saved_filters(filters);
}

void EventsView::open_server(const monitor::ServerDefinition& server) {
    if (!parts_->shows(server)) {
        parts_->show_server(server);
        parts_->list_card->list().set_following(true);
    }
    parts_->log->session().resume();
    parts_->refresh();
    Q_EMIT opened();
}

void EventsView::open_transaction(const monitor::ServerDefinition& server, const std::string& place,
                                  std::uint64_t change) {
    if (!parts_->shows(server))
        parts_->show_server(server);
    parts_->list_card->list().set_following(false);
    parts_->go_to(place, change);
    Q_EMIT opened();
}

void EventsView::go_to(const std::string& place) {
    if (parts_->log)
        parts_->go_to(place);
}

void EventsView::open_files(const std::vector<std::filesystem::path>& paths) {
    if (paths.empty())
        return;
    parts_->show(std::make_unique<OpenLog>(paths));
    Q_EMIT opened();
}

void EventsView::choose_files() {
    auto* dialog = new QFileDialog(this, tr("Open binlogs, relay logs or an index file"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& names) {
        std::vector<std::filesystem::path> paths;
        for (const QString& name : names)
            paths.emplace_back(QFile::encodeName(name).toStdString());
        std::ranges::sort(paths, [](const auto& left, const auto& right) {
            return log::compare_log_names(left.filename().native(), right.filename().native()) < 0;
        });
        open_files(paths);
    });
    dialog->open();
}

ListCard& EventsView::list_card() const {
    return *parts_->list_card;
}

std::optional<EventsView::Stream> EventsView::stream() const {
    const OpenLog* log = parts_->log.get();
    if (!log || !log->server() || log->earlier())
        return std::nullopt;
    return Stream{*log->server(), log->whole_and_confirmed() ? log->session().index() : nullptr};
}

QString EventsView::status_text() const {
    return parts_->status_text;
}

} // namespace relaylens::events
