#pragma once

#include "models/items/job_runner.h"
#include "models/log/browse/outline.h"
#include "models/log/filter/filter.h"

#include <QAbstractItemModel>
#include <QTimer>

#include <mutex>

namespace relaylens::items {

/// The tree of one transaction. Nodes are read in the background as they are opened.
class OutlineModel : public QAbstractItemModel {
    Q_OBJECT

public:
    explicit OutlineModel(QObject* parent = nullptr);
    ~OutlineModel() override;

    /// The previous transaction stays for a moment, so that the tree does not flicker. `name` stands beside
    /// the root. It opens at the change with `change` others before it, or else at the first that matches.
    void show(const log::TransactionSource& source, const QString& name, const log::Filter& filter = {},
              std::optional<std::uint64_t> change = {});
    void clear();
    bool loading() const { return jobs_.busy(); }
    /// That which the tree holds now.
    const std::optional<log::TransactionSource>& source() const { return source_; }
    /// Without its children.
    const log::OutlineNode& node(const QModelIndex& index) const;
    /// How many rows of the transaction come before those of that node.
    std::uint64_t rows_before(const QModelIndex& index) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    bool hasChildren(const QModelIndex& parent = {}) const override;
    bool canFetchMore(const QModelIndex& parent) const override;
    void fetchMore(const QModelIndex& parent) override;
    QVariant data(const QModelIndex& index, int role) const override;

Q_SIGNALS:
    /// `first_change` is the first row or statement that matches the filter. A huge transaction is shown
    /// twice: its start, then all. So is one whose column names are slow to come: without them, then with.
    void shown(const QModelIndex& first_change);
    void failed(const QString& problem);
    /// The tree has been emptied, as reading takes a while.
    void delayed();

private:
    struct Item;

    Item& item(const QModelIndex& index) const;
    void read(const log::TransactionSource& source, const QString& name, const log::Filter& filter,
              std::optional<std::uint64_t> change, std::uint64_t byte_limit);
    void preview(const log::TransactionSource& source, const QString& name);
    void take(const log::TransactionSource& source, log::OutlineNode root, const std::vector<int>& path);
    void replace(std::optional<log::TransactionSource> source, std::vector<log::OutlineNode> roots);

    std::optional<log::TransactionSource> source_;
    std::unique_ptr<Item> top_;
    JobRunner jobs_;
    JobRunner preview_jobs_;
    JobRunner child_jobs_;
    std::shared_ptr<std::timed_mutex> turn_for_names_ = std::make_shared<std::timed_mutex>();
    QTimer patience_;
};

} // namespace relaylens::items
