#include "app/cli/script_output.h"

#include <fmt/format.h>

namespace relaylens::cli {

void print_script(LogInput& input, report::ScriptOptions options, const std::stop_token& stop) {
    if (auto* schema = input.schema())
        options.side_effects = schema->side_effect_source();
    options.known_cautions = input.gaps();
    options.caution = [&](std::string_view caution) { input.note(caution); };
    options.print = [&](std::string_view text) {
        if (stop.stop_requested())
            throw Cancelled();
        input.print(text);
    };

    const auto script = report::make_sql_script(options);
    try {
        const auto unfinished = input.write_changes(*script);
        script->print(unfinished ? fmt::format("Left out: the transaction at {}:{}, which has not ended.",
                                               unfinished->file, unfinished->position)
                                 : "");
    } catch (const binlog::LogFault& fault) {
        // What came before a fault can be repeated. It cannot be undone, since what came after is unknown.
        if (!options.undo)
            script->print(
                fmt::format("Incomplete: the script ends before a fault at offset {}.", fault.position()));
        throw;
    }
}

} // namespace relaylens::cli
