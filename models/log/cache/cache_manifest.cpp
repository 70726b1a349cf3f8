#include "models/log/cache/cache_manifest.h"

#include "models/base/text.h"
#include "models/log/cache/disk.h"

#include <fmt/format.h>

#include <algorithm>

namespace relaylens::log {
namespace {

LogPosition position_in(std::string_view word) {
    const std::size_t colon = word.rfind(':');
    return {unescape_name(word.substr(0, colon)),
            parse_number<std::uint64_t>(word.substr(colon + 1)).value_or(0)};
}

std::optional<gtid::GtidSet> gtids_in(std::string_view word) {
    try {
        return gtid::GtidSet::parse(word);
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

std::string span_text(const LogSpan& span) {
    return fmt::format("{}:{} {}:{}", escape_name(span.from.file), span.from.offset,
                       escape_name(span.to.file), span.to.offset);
}

void read_value(CacheManifest& manifest, std::string_view key, std::string_view value) {
    if (key == "identity") {
        manifest.identity = unescape_name(value);
    } else if (key == "successor") {
        manifest.successor = value == "true";
    } else if (key == "streamed") {
        manifest.streamed = value == "true";
    } else if (key == "oldest") {
        manifest.oldest_file = unescape_name(value);
    } else if (key == "fetched-at") {
        manifest.fetched_at = WallTime(Duration(parse_number<std::int64_t>(value).value_or(0)));
    } else if (key == "mark") {
        if (const auto mariadb = gtid::MariadbGtid::parse(value))
            manifest.marks.add(*mariadb);
        else if (const auto mysql = gtids_in(value))
            manifest.marks.add(*mysql);
    }
}

void read_span(CacheManifest& manifest, std::string_view key, const LogSpan& span) {
    if (key == "quiet")
        manifest.quiet.push_back(span);
    else if (key == "dropped")
        manifest.dropped.push_back(span);
    else if (key == "fetched")
        manifest.fetched = span;
}

} // namespace

std::optional<Gap::Reason> CacheManifest::explain(const LogSpan& hole) const {
    LogSpan missing = hole;
    if (const auto span = std::ranges::upper_bound(quiet, hole.from, {}, &LogSpan::to);
        span != quiet.end() && span->from <= hole.from)
        missing.from = span->to;
    if (const auto span = std::ranges::lower_bound(quiet, hole.to, {}, &LogSpan::to);
        span != quiet.end() && span->from < hole.to)
        missing.to = span->from;
    if (missing.from >= missing.to)
        return std::nullopt;
    if (std::ranges::any_of(dropped, [&](const LogSpan& span) { return span.overlaps(missing); }))
        return Gap::Reason::Dropped;
    return missing.to <= LogPosition{oldest_file, binlog::file_magic.size()} ? Gap::Reason::Purged
                                                                             : Gap::Reason::NotFetched;
}

CacheManifest CacheManifest::parse(std::string_view text) {
    CacheManifest manifest;
    for (const std::string_view line : split(text, '\n')) {
        const auto words = split(line, ' ');
        if (words.size() == 2)
            read_value(manifest, words[0], words[1]);
        else if (words.size() == 3)
            read_span(manifest, words[0], {position_in(words[1]), position_in(words[2])});
    }
    return manifest;
}

std::string CacheManifest::text() const {
    std::string text =
        fmt::format("identity {}\nsuccessor {}\nstreamed {}\noldest {}\nfetched {}\nfetched-at {}\n",
                    escape_name(identity), successor, streamed, escape_name(oldest_file), span_text(fetched),
                    fetched_at.time_since_epoch().count());
    for (const binlog::TransactionId& id : marks.ids())
        text += fmt::format("mark {}\n", binlog::id_text(id));
    for (const LogSpan& span : quiet)
        text += fmt::format("quiet {}\n", span_text(span));
    for (const LogSpan& span : dropped)
        text += fmt::format("dropped {}\n", span_text(span));
    return text;
}

void add_span(std::vector<LogSpan>& spans, const LogSpan& added) {
    spans.insert(std::ranges::upper_bound(spans, added.from, {}, &LogSpan::from), added);
    std::vector<LogSpan> joined;
    for (const LogSpan& span : spans) {
        if (!joined.empty() && span.from <= joined.back().to)
            joined.back().to = std::max(joined.back().to, span.to);
        else
            joined.push_back(span);
    }
    spans = std::move(joined);
}

} // namespace relaylens::log
