#pragma once

#include "models/items/job_runner.h"
#include "ui/connect/server_form.h"

#include <QDialog>

class QCheckBox;
class QPushButton;
class QVBoxLayout;

namespace relaylens::theme {
class Notice;
}

namespace relaylens::connect {

class ServerFields;

/// Adds or edits a server, and tests it. It stays open after `submitted`, until its owner calls `accept`
/// or `show_failure`.
class ServerDialog : public QDialog {
    Q_OBJECT

public:
    ServerDialog(const QString& title, const ServerForm& form, QWidget* parent);

    /// Logs in once, and shows what the account may do.
    void test() { test_accepting({}); }
    void show_failure(const QString& message);

Q_SIGNALS:
    void submitted(const relaylens::connect::ServerForm& form);

protected:
    bool event(QEvent* event) override;

private:
    void test_accepting(std::vector<std::string> fingerprints);
    void clear_outcome();

    ServerFields* fields_;
    QCheckBox* saved_;
    theme::Notice* notice_;
    QPushButton* accept_certificate_;
    QPushButton* submit_;
    QVBoxLayout* outcome_;
    std::unique_ptr<QWidget> report_;
    std::string new_fingerprint_;
    items::JobRunner running_test_;
};

} // namespace relaylens::connect
