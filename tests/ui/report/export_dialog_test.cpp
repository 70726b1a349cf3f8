#include "models/platform/io/files.h"
#include "tests/history/support/story.h"
#include "tests/support/home.h"
#include "tests/window/driving/driving.h"
#include "ui/report/export_dialog.h"
#include "ui/theme/theme.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QSignalSpy>

namespace relaylens::report {

using namespace std::chrono_literals;
using namespace Qt::StringLiterals;
using namespace test;

class ExportDialogTest : public QObject {
    Q_OBJECT

    void fill(const char* field, const QString& text) { type_into(find<QLineEdit>(*dialog_, field), text); }
    bool says(const char* text) const { return text_in(*dialog_).contains(QLatin1StringView(text)); }
    std::string exported(const char* name) const {
        return eventually([&] { return dialog_->result() == QDialog::Accepted; }) ? read_file(home_ / name)
                                                                                  : "";
    }

    Home home_;
    std::unique_ptr<ExportDialog> dialog_;

private Q_SLOTS:
    void initTestCase() {
        home_.move_in();
        theme::apply();
        record_story(home_ / "h.db");
    }

    void init() {
        dialog_ = std::make_unique<ExportDialog>(home_ / "h.db", 3min, new_year + 3min, Zone::Utc);
        dialog_->show();
        QCOMPARE(find<QLineEdit>(*dialog_, "from").text(), u"2027-01-01 00:00:00 UTC"_s);
        QCOMPARE(find<QLineEdit>(*dialog_, "to").text(), u"2027-01-01 00:03:00 UTC"_s);
        EVENTUALLY(find<QListWidget>(*dialog_, "replicas").count() == 3);
    }

    void cleanup() { dialog_.reset(); }

    void previews_and_writes_the_rows_of_one_replica() {
        const QSignalSpy summaries(dialog_.get(), &ExportDialog::exported);
        fill("file", u"~/one.csv"_s);
        click_button(*dialog_, "None");
        EVENTUALLY(says("Choose at least one replica"));
        auto& replicas = find<QListWidget>(*dialog_, "replicas");
        click_row(replicas, row_with(replicas, "db3"));
        QTest::keyClick(&replicas, Qt::Key_Space);
        const QString preview = find<QPlainTextEdit>(*dialog_, "preview_rows").toPlainText();
        QVERIFY(preview.contains("00:00:49.000Z,db3,,30,"_L1) && !preview.contains(",db2,"_L1));

        click_button(*dialog_, "Export");
        QVERIFY(exported("one.csv").starts_with(preview.left(5000).toStdString()));
        QVERIFY(summaries.at(0).at(0).toString().startsWith("Wrote 150 rows to "_L1));
    }

    void previews_pages_and_writes_a_pdf() {
        const QImage page = find<QLabel>(find<QScrollArea>(*dialog_, "preview_pages")).pixmap().toImage();
        int orange = 0; // Only the chart's second line is.
        for (int y = 0; y < page.height(); ++y) {
            for (int x = 0; x < page.width(); ++x)
                orange += std::abs(page.pixelColor(x, y).hue() - 30) < 5 &&
                          page.pixelColor(x, y).value() > 200 && page.pixelColor(x, y).saturation() > 100;
        }
        QCOMPARE_GT(orange, 100);

        fill("file", u"month.html"_s);
        QTest::keyClick(&find<QComboBox>(*dialog_, "format"), Qt::Key_Down);
        QCOMPARE(find<QLineEdit>(*dialog_, "file").text(), u"month.pdf"_s);
        click_button(*dialog_, "Export");
        const std::string pdf = exported("month.pdf");
        QVERIFY(pdf.starts_with("%PDF-") && pdf.contains("/FontDescriptor") &&
                !pdf.contains("/Subtype /Image"));
    }

    void says_that_nothing_has_been_recorded() {
        dialog_ = std::make_unique<ExportDialog>(home_ / "none.db", 3min, new_year, Zone::Utc);
        dialog_->show();
        EVENTUALLY(says("Nothing has been recorded yet"));
    }

    void asks_before_it_replaces_a_file() {
        replace_file(home_ / "mine.html", "mine");
        fill("file", u"mine"_s);
        click_button(*dialog_, "Export");
        EVENTUALLY(says("mine.html exists already"));
        QCOMPARE(read_file(home_ / "mine.html"), "mine");
        click_button(*dialog_, "Replace it");
        QVERIFY(exported("mine.html").contains("The worst lag was 30.0 s"));
    }

    void shows_mistakes_in_place_and_stays_open() {
        fill("file", u"none/lag.csv"_s);
        click_button(*dialog_, "Export");
        EVENTUALLY(says("none/lag.csv: No such file"));
        fill("from", u"2027-01-01 00:02:59.5"_s);
        EVENTUALLY(says("No lag was recorded"));
        fill("to", u"<b>soon"_s);
        EVENTUALLY(says("\"<b>soon\" is not a time"));
        QVERIFY(dialog_->isVisible());
    }
};

} // namespace relaylens::report

QTEST_MAIN(relaylens::report::ExportDialogTest)
#include "export_dialog_test.moc"
