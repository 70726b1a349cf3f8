#include "models/items/outline_model.h"

#include "models/items/cell.h"
#include "models/items/waiting_for_names.h"
#include "models/log/browse/transaction_search.h"

namespace relaylens::items {

using namespace Qt::StringLiterals;

namespace {

constexpr std::uint64_t read_at_once = 32 << 20;

using Opened = std::pair<log::Outline, std::vector<int>>;

} // namespace

struct OutlineModel::Item {
    enum class Children { Unread, Reading, Read };

    log::OutlineNode node;
    Item* parent = nullptr;
    Children state = Children::Read;
    /// Sized once, so that items stay where they are.
    std::vector<Item> children;

    int row() const { return static_cast<int>(this - parent->children.data()); }

    void adopt(std::vector<log::OutlineNode> nodes) {
        state = Children::Read;
        children.resize(nodes.size());
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            Item& child = children[i];
            child.parent = this;
            if (!nodes[i].children.empty())
                child.adopt(std::exchange(nodes[i].children, {}));
            else if (!nodes[i].is_leaf())
                child.state = Children::Unread;
            child.node = std::move(nodes[i]);
        }
    }
};

OutlineModel::OutlineModel(QObject* parent) : QAbstractItemModel(parent), top_(std::make_unique<Item>()) {
    patience_.setInterval(std::chrono::milliseconds(250));
}

OutlineModel::~OutlineModel() = default;

void OutlineModel::show(const log::TransactionSource& source, const QString& name, const log::Filter& filter,
                        std::optional<std::uint64_t> change) {
    jobs_.cancel();
    preview_jobs_.cancel();
    patience_.disconnect(this);
    connect(&patience_, &QTimer::timeout, this, [=, this] {
        replace({}, {});
        Q_EMIT delayed();
        if (source.definitions)
            preview(source, name);
    });
    patience_.start();
    read(source, name, filter, change, read_at_once);
}

void OutlineModel::clear() {
    jobs_.cancel();
    replace({}, {});
}

void OutlineModel::read(const log::TransactionSource& source, const QString& name, const log::Filter& filter,
                        std::optional<std::uint64_t> change, std::uint64_t byte_limit) {
    jobs_.start(
        [=, turn = turn_for_names_](const std::stop_token& stop) {
            const auto named = waiting_in_turn(source, turn, stop);
            log::Outline outline = log::read_outline(named, stop, byte_limit);
            const auto match = !outline.complete        ? std::nullopt
                               : change                 ? log::numbered_change(named, *change, stop)
                               : filter.needs_changes() ? log::first_match(named, filter, stop)
                                                        : std::nullopt;
            std::vector<int> path = log::open_path(named, outline.root, match, stop);
            return Opened(std::move(outline), std::move(path));
        },
        [=, this](Result<Opened> opened) {
            if (!opened) {
                replace({}, {});
                Q_EMIT failed(opened.error());
                return;
            }
            auto& [outline, path] = *opened;
            outline.root.remark =
                (outline.complete ? name : tr("%1, still being read").arg(name)).toStdString();
            if (!outline.complete)
                read(source, name, filter, change, log::no_byte_limit);
            take(source, std::move(outline.root), path);
        });
}

void OutlineModel::preview(const log::TransactionSource& source, const QString& name) {
    const auto unnamed = without_waiting(source);
    preview_jobs_.start(
        [unnamed](const std::stop_token& stop) {
            log::Outline outline = log::read_outline(unnamed, stop, read_at_once);
            std::vector<int> path = log::open_path(unnamed, outline.root, std::nullopt, stop);
            return Opened(std::move(outline), std::move(path));
        },
        [=, this](Result<Opened> opened) {
            // Whatever is wrong, the reading that goes on will tell of it.
            if (!opened)
                return;
            opened->first.root.remark = tr("%1, still being read").arg(name).toStdString();
            take(unnamed, std::move(opened->first.root), opened->second);
        });
}

void OutlineModel::take(const log::TransactionSource& source, log::OutlineNode root,
                        const std::vector<int>& path) {
    std::vector<log::OutlineNode> roots;
    roots.push_back(std::move(root));
    replace(source, std::move(roots));
    QModelIndex first_change = index(0, 0);
    for (const int row : path)
        first_change = index(row, 0, first_change);
    Q_EMIT shown(first_change);
}

void OutlineModel::replace(std::optional<log::TransactionSource> source,
                           std::vector<log::OutlineNode> roots) {
    beginResetModel();
    patience_.stop();
    preview_jobs_.cancel();
    child_jobs_.cancel();
    source_ = std::move(source);
    top_ = std::make_unique<Item>();
    top_->adopt(std::move(roots));
    endResetModel();
}

OutlineModel::Item& OutlineModel::item(const QModelIndex& index) const {
    return index.isValid() ? *static_cast<Item*>(index.internalPointer()) : *top_;
}

const log::OutlineNode& OutlineModel::node(const QModelIndex& index) const {
    return item(index).node;
}

std::uint64_t OutlineModel::rows_before(const QModelIndex& index) const {
    std::uint64_t rows = 0;
    for (const Item* inner = &item(index); inner->parent; inner = inner->parent) {
        for (const Item& earlier : std::span(inner->parent->children).first(inner->row()))
            rows += earlier.node.row_count;
    }
    return rows;
}

QModelIndex OutlineModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? createIndex(row, column, &item(parent).children[row])
                                         : QModelIndex();
}

QModelIndex OutlineModel::parent(const QModelIndex& child) const {
    const Item* above = item(child).parent;
    return above && above != top_.get() ? createIndex(above->row(), 0, above) : QModelIndex();
}

int OutlineModel::rowCount(const QModelIndex& parent) const {
    return static_cast<int>(item(parent).children.size());
}

int OutlineModel::columnCount(const QModelIndex&) const {
    return 1;
}

bool OutlineModel::hasChildren(const QModelIndex& parent) const {
    return item(parent).state != Item::Children::Read || !item(parent).children.empty();
}

bool OutlineModel::canFetchMore(const QModelIndex& parent) const {
    return item(parent).state == Item::Children::Unread;
}

void OutlineModel::fetchMore(const QModelIndex& parent) {
    if (!canFetchMore(parent))
        return;
    item(parent).state = Item::Children::Reading;
    child_jobs_.start([source = *source_, opened = node(parent)](
                          const std::stop_token& stop) { return log::read_children(source, opened, stop); },
                      // The index stays valid: only a reset removes items, and that cancels this job.
                      [this, parent](Result<std::vector<log::OutlineNode>> children) {
                          if (!children || children->empty()) {
                              item(parent).state = Item::Children::Read;
                              if (!children)
                                  Q_EMIT failed(children.error());
                              return;
                          }
                          beginInsertRows(parent, 0, static_cast<int>(children->size()) - 1);
                          item(parent).adopt(std::move(*children));
                          endInsertRows();
                      });
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || !Cell::answers(role))
        return {};
    using enum log::OutlineNode::Kind;
    const log::OutlineNode& shown = node(index);
    const bool strong = shown.kind == Transaction || shown.kind == Statement || shown.kind == Query;
    Cell cell{.spans = {{line_text(shown.label), Cell::Ink::Normal,
                         strong ? Cell::Face::Strong : Cell::Face::Text}},
              .help = QString::fromUtf8(shown.help)};
    if (!shown.remark.empty())
        cell.spans.append({u"  "_s + line_text(shown.remark), Cell::Ink::Muted});
    return cell.data(role);
}

} // namespace relaylens::items
