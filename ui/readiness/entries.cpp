#include "ui/readiness/entries.h"

#include "ui/theme/messages.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

#include <algorithm>
#include <array>

namespace relaylens::readiness {
namespace {

using namespace Qt::StringLiterals;
using replication::Check;
using replication::CheckResult;
using theme::qt;
using theme::Tone;

struct EntryWords {
    Q_DECLARE_TR_FUNCTIONS(Readiness)
};

state::Phrase phrase_of(CheckResult result) {
    return std::array<state::Phrase, 4>{{{EntryWords::tr("pass"), Tone::Good},
                                         {EntryWords::tr("unknown"), Tone::Muted},
                                         {EntryWords::tr("warn"), Tone::Warning},
                                         {EntryWords::tr("fail"), Tone::Bad}}}[std::to_underlying(result)];
}

state::Phrase phrase_of(Step::State state) {
    return std::array<state::Phrase, 4>{
        {{EntryWords::tr("done"), Tone::Good},
         {EntryWords::tr("next"), Tone::Accent},
         {EntryWords::tr("later"), Tone::Muted},
         {EntryWords::tr("by hand"), Tone::Muted}}}[std::to_underlying(state)];
}

QString signed_text(const state::Phrase& phrase) {
    return theme::sign(phrase.tone) + u' ' + phrase.text;
}

Entry entry_of(const Check& line, const state::Phrase& result) {
    const QString server =
        line.channel.empty() ? qt(line.name) : u"%1 (%2)"_s.arg(qt(line.name), qt(line.channel));
    return {.id = qt(line.code.name) + u' ' + server,
            .tone = result.tone,
            .cells = {signed_text(result), qt(line.code.name), server, qt(line.found), qt(line.wanted)},
            .title = qt(line.summary),
            .line = line};
}

QString gist_of(const Check& action) {
    if (needs_restart(action.repair.steps))
        return EntryWords::tr("Edit my.cnf and restart");
    // On one line, a comment would seem to take in the statements after it.
    QStringList statements, comments;
    for (const QString& line : qt(action.repair.sql()).split(u'\n', Qt::SkipEmptyParts))
        line.startsWith(u"-- ") ? comments.append(line.sliced(3)) : statements.append(line);
    return (statements.isEmpty() ? comments : statements).join(u' ');
}

void add_step(const Route& route, int number, const Step& step, const QString& prefix, Entries& entries) {
    const auto state = phrase_of(step.state);
    const QString title = u"%1. %2"_s.arg(QString::number(number), qt(step.title));
    const QString id = qt(route.topology) + title;
    if (step.actions.empty())
        entries.push_back(
            {id, state.tone, {signed_text(state), prefix + title, {}, {}}, title, {}, {.why = step.why}});
    for (int part = 0; const auto actions : grouped_actions(step)) {
        QStringList names;
        for (const auto& action : actions)
            names.append(qt(action.name));
        names.removeDuplicates();
        entries.push_back(
            {.id = id + QString::number(part),
             .tone = state.tone,
             .cells = {signed_text(state), part == 0 ? prefix + title : EntryWords::tr("    and then"),
                       some_names(names, 3), gist_of(actions.front())},
             .title = title,
             .place = names.join(u", "_s),
             .line = actions.front()});
        ++part;
    }
}

} // namespace

Entries entries_of(std::span<const Check> lines, Order order) {
    Entries entries;
    for (const auto& line : lines) {
        if (line.code != replication::code::gtid_next_step)
            entries.push_back(entry_of(line, phrase_of(line.result)));
    }
    if (order == Order::WorstFirst)
        std::ranges::stable_sort(entries, std::greater(),
                                 [](const Entry& entry) { return entry.line.result; });
    return entries;
}

Entries advice_entries(std::span<const Check> lines) {
    Entries entries;
    for (const auto& line : lines)
        entries.push_back(entry_of(line, line.result == CheckResult::Unknown ? phrase_of(line.result)
                                         : line.muted
                                             ? state::Phrase{EntryWords::tr("muted"), Tone::Muted}
                                             : state::Phrase{EntryWords::tr("advice"), Tone::Accent}));
    std::ranges::stable_partition(entries, [](const Entry& entry) { return !entry.line.muted; });
    return entries;
}

Entries route_entries(std::span<const Route> routes, std::string_view name) {
    const bool several = std::ranges::count(routes, name, &Route::name) > 1;
    Entries entries;
    for (const auto& route : routes) {
        if (route.name != name)
            continue;
        for (int number = 0; const auto& step : route.steps)
            add_step(route, ++number, step, several ? qt(route.topology) + u": "_s : QString(), entries);
    }
    return entries;
}

QString tally_of(std::span<const Check> lines) {
    if (lines.empty())
        return {};
    const auto worst = verdict(lines);
    if (worst == CheckResult::Pass)
        return theme::sign(Tone::Good);
    return u"%1 %2"_s.arg(worst == CheckResult::Unknown ? u"?"_s : theme::sign(phrase_of(worst).tone))
        .arg(std::ranges::count(lines, worst, &Check::result));
}

QString some_names(const QStringList& names, qsizetype most) {
    if (names.size() <= most)
        return names.join(u", "_s);
    return EntryWords::tr("%1 and %2 more")
        .arg(names.first(most).join(u", "_s), QString::number(names.size() - most));
}

} // namespace relaylens::readiness
