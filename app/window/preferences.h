#pragma once

#include "models/base/time.h"
#include "ui/theme/theme.h"

#include <QStringList>
#include <QVariantMap>

#include <filesystem>

namespace relaylens::window {

/// The window's own choices, kept between runs.
struct Preferences {
    theme::Scheme scheme = theme::Scheme::System;
    Zone zone = Zone::Local;
    bool notify = true;
    bool server_table = false; ///< In place of the graph.
    QByteArray geometry;
    QStringList filters; ///< Of the Events view.
    QVariantMap splitters;
    QVariantMap columns;

    /// Whatever is missing or makes no sense keeps its default.
    static Preferences load(const std::filesystem::path& file);
    /// Returns whether it could be written.
    [[nodiscard]] bool save(const std::filesystem::path& file) const;
};

} // namespace relaylens::window
