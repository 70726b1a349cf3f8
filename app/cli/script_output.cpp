#include "app/cli/script_output.h"

#include <fmt/format.h>

namespace relaylens::cli {

void print_script(LogInput& input, const LogRequest& request, recovery::ScriptOptions options) {
    options.follow = request.follow;
    // A replay is for the server that has the schema; an undo is for the one that has the changes.
    options.server = options.undo && request.server ? request.server : request.schema_server;
    if (!request.server)
        options.reopen_log = [&](const log::FilePosition& from) { return input.reopen(from); };
    options.definitions = input.schema();
    options.trust_schema = request.trust_schema;
    options.progress = [&](const std::function<std::string()>& text) { input.show_progress(text); };
    options.caution = [&](std::string_view caution) { input.note(caution); };
    options.print = [&](std::string_view text) {
        if (options.stop.stop_requested())
            throw Cancelled();
        input.print(text);
    };

    const auto script = recovery::make_sql_script(options);
    std::optional<binlog::Transaction> unfinished;
    try {
        unfinished = input.write_changes(*script);
    } catch (const binlog::LogFault& fault) {
        script->print_up_to_fault(fault.position());
        throw;
    }
    try {
        script->print(unfinished ? fmt::format("Left out: the transaction at {}:{}, which has not ended.",
                                               unfinished->file, unfinished->position)
                                 : "");
    } catch (const recovery::ConflictsFound& conflicts) {
        throw Error(fmt::format("{}\nAdd --conflicts keep to undo the rest and keep those later changes, or "
                                "--conflicts overwrite to undo them too.",
                                conflicts.what()));
    }
}

} // namespace relaylens::cli
