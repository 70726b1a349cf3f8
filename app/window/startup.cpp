#include "app/window/startup.h"

#include "models/history/recorder.h"
#include "models/monitor/settings.h"
#include "models/platform/io/user.h"

namespace relaylens::window {

Storage::Storage(const Startup& startup) {
    if (startup.demo) {
        temporary_ = std::make_shared<const TemporaryFolder>();
        settings = *temporary_ / "settings";
        history = *temporary_ / "history.db";
        cache = *temporary_ / "cache";
    } else {
        settings = monitor::default_settings_file();
        history = history::default_file();
        cache = user_folder(UserFolder::Cache);
    }
    preferences = settings.parent_path() / "window.ini";
    if (!startup.history_file.empty())
        history = startup.history_file;
}

} // namespace relaylens::window
