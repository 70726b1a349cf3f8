#include "app/window/picture_saver.h"

#include "models/platform/io/files.h"
#include "ui/theme/picture.h"

#include <QFileDialog>

namespace relaylens::window {

using namespace Qt::StringLiterals;
using theme::PictureFormat;

PictureSaver::PictureSaver(QWidget* window) : window_(window) {}

void PictureSaver::save(const QWidgetList& widgets, const QString& name) {
    auto* dialog = new QFileDialog(window_, tr("Save picture"), name, tr("PNG (*.png);;SVG (*.svg)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(u"png"_s);
    connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.contains(u"svg") ? u"svg"_s : u"png"_s);
    });
    connect(
        dialog, &QFileDialog::fileSelected, this,
        [this, png = picture_of(widgets, PictureFormat::Png),
         svg = picture_of(widgets, PictureFormat::Svg)](const QString& file) {
            writer_.start(
                [file, bytes = file.endsWith(u".svg", Qt::CaseInsensitive) ? svg : png](
                    const std::stop_token&) { replace_file(file.toStdString(), std::string_view(bytes)); },
                [this, file](const items::Result<void>& written) {
                    Q_EMIT written ? saved(tr("Wrote %1.").arg(file)) : problem(written.error());
                });
        });
    dialog->open();
}

} // namespace relaylens::window
