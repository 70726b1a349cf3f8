#include "tests/integration/recovery/support/trial.h"

#include "models/base/shell_quoting.h"
#include "tests/integration/recovery/support/excuses.h"
#include "tests/integration/recovery/support/selection.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace relaylens::test::undo {
namespace {

using enum Verdict::Outcome;

class Trial {
public:
    Trial(Testbed& testbed, Dice& dice)
        : testbed_(testbed), dice_(dice), circumstances_(arrange_circumstances(dice, testbed)),
          story_(dice, testbed, circumstances_.policy) {}

    Verdict run() {
        if (dice_.percent(50))
            testbed_.purge_logs();
        story_.make_mistake();
        if (!circumstances_.has_later_log)
            close_files();
        story_.go_on(circumstances_.has_later_log, circumstances_.sees_later_ddl());
        if (circumstances_.has_later_log)
            close_files();

        const auto script = write_script();
        if (script.status != 0) {
            if (script.status != 1 || !script.output.empty() || script.errors.empty())
                return {Failed, "Relaylens ended badly"};
            return refusal();
        }
        story_.go_on(false, false);
        // A session that the script was pasted into goes on, and may commit what it left.
        const auto input = script.output + (dice_.percent(50) ? "\nCOMMIT;\n" : "");
        const auto before = testbed_.subject.rows();
        const bool reported_error = run_script(input);
        const auto after = testbed_.subject.rows();
        auto verdict = judge({before, after, testbed_.oracle.rows()}, reported_error);
        if (verdict.outcome == Restored && can_tell_a_second_run() && dice_.percent(30)) {
            run_script(input);
            if (testbed_.subject.rows() != after)
                return {Failed, "changed rows again when run twice"};
        }
        return verdict;
    }

private:
    /// Without a key, a row that is back looks like a duplicate that was never gone.
    bool can_tell_a_second_run() const {
        return circumstances_.policy == ConflictPolicy::Refuse &&
               std::ranges::all_of(std::views::keys(story_.rule().operations()), [&](TableNumber table) {
                   return story_.schema().tables[table].has_key();
               });
    }

    void close_files() {
        if (circumstances_.source == Source::Server)
            return;
        files_ = testbed_.server().binlog_files();
        testbed_.administer("FLUSH BINARY LOGS");
    }

    ProcessResult write_script() {
        std::vector<std::string> arguments{"events", "--format", "undo-sql"};
        if (circumstances_.source == Source::Server)
            arguments.push_back(testbed_.server().url());
        arguments.append_range(files_);
        if (circumstances_.source == Source::FilesAndServer)
            arguments.append_range(std::array<std::string, 2>{"--schema-from", testbed_.server().address()});
        if (circumstances_.source != Source::FilesAlone)
            arguments.push_back("--defaults-file=" + testbed_.option_file(Testbed::reader).string());
        arguments.append_range(draw_selection(dice_, story_, testbed_.flavour()));
        if (circumstances_.policy != ConflictPolicy::Refuse)
            arguments.emplace_back(circumstances_.policy == ConflictPolicy::Keep ? "--conflicts=keep"
                                                                                 : "--conflicts=overwrite");
        auto result = testbed_.home.run(arguments);
        testbed_.transcript += fmt::format("\n$ relaylens {} > undo.sql\n{}exit status {}\n\n",
                                           fmt::join(arguments | std::views::transform(shell_word), " "),
                                           result.errors, result.status);
        return result;
    }

    /// Returns whether the client reported an error.
    bool run_script(const std::string& script) {
        const auto& server = testbed_.server();
        const auto& options = circumstances_.client_options;
        const auto login =
            circumstances_.runner_is_root ? server.root_option_file() : testbed_.option_file(Testbed::runner);
        auto client = server.installation().launch(server.installation().tool("mysql"),
                                                   {"--defaults-file=" + login.string(), "--protocol=socket",
                                                    "--socket=" + server.socket().string()});
        client.arguments.append_range(options);
        client.input = script;
        const auto result = run_process(client);
        testbed_.transcript += fmt::format(
            "\n$ cat undo.sql\n{}\n$ mysql -u {} {} < undo.sql\n{}{}exit status {}\n\n", script,
            login.stem().string(), fmt::join(options, " "), result.output, result.errors, result.status);
        story_.look();
        return result.status != 0 || result.errors.contains("ERROR");
    }

    Verdict refusal() const {
        if (auto excuse = excuse_for_refusal(story_, circumstances_))
            return {Refused, *excuse};
        return {Failed, "refused without cause"};
    }

    Verdict judge(const Aftermath& rows, bool reported_error) {
        const auto& rule = story_.rule();
        const auto wrong = reported_error ? differing_rows(rows.before, rows.after)
                                          : wrong_rows(story_.schema(), rule, circumstances_.policy, rows);
        for (const auto id : wrong) {
            const auto& table = story_.schema().tables[id.table];
            testbed_.transcript += fmt::format(
                "Wrong in {}:\n  before the undo  {}\n  after it         {}\n  on the oracle    {}\n",
                table.quoted_name(), describe(table, copies_of(rows.before, id)),
                describe(table, copies_of(rows.after, id)), describe(table, copies_of(rows.oracle, id)));
        }
        if (reported_error)
            return wrong.empty() ? refusal() : Verdict{Failed, "reported an error, yet changed rows"};
        if (!wrong.empty())
            return {Failed,
                    rows.after == rows.before ? "changed nothing, and reported no error" : "left wrong rows"};
        if (rule.conflicts().empty())
            return {Restored, "no conflict"};
        switch (circumstances_.policy) {
        case ConflictPolicy::Keep: return {Restored, "conflicts kept"};
        case ConflictPolicy::Overwrite: return {Restored, "conflicts overwritten"};
        case ConflictPolicy::Refuse: break;
        }
        return rule.must_refuse() ? Verdict{Failed, "passed over a conflict"}
                                  : Verdict{Restored, "later writes to the same rows did not get in the way"};
    }

    Testbed& testbed_;
    Dice& dice_;
    Circumstances circumstances_;
    Story story_;
    std::vector<std::filesystem::path> files_;
};

} // namespace

Verdict run_trial(Testbed& testbed, unsigned seed) {
    Verdict verdict;
    try {
        testbed.reset();
        Dice dice(seed * demo::all_flavours.size() + std::to_underlying(testbed.flavour()));
        verdict = Trial(testbed, dice).run();
    } catch (const Error& error) {
        verdict = {Failed, "the trial broke down"};
        testbed.transcript += fmt::format("{}\n", error.what());
    }
    verdict.reproduction = fmt::format("-- Seed {} on {}: {}. The oracle ran all steps but the mistake.\n{}",
                                       seed, name_of(testbed.flavour()), verdict.reason, testbed.transcript);
    return verdict;
}

} // namespace relaylens::test::undo
