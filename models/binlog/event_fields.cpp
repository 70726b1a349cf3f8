#include "models/binlog/event_fields.h"

#include "models/base/text.h"
#include "models/base/utf8.h"
#include "models/binlog/event_description.h"
#include "models/binlog/gtid_event.h"
#include "models/binlog/payload.h"
#include "models/binlog/query_event.h"
#include "models/binlog/rows_event.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace relaylens::binlog {
namespace {

std::string flags_text(unsigned flags, std::initializer_list<std::pair<unsigned, std::string_view>> names) {
    std::vector<std::string_view> set;
    for (const auto& [flag, name] : names) {
        if ((flags & flag) != 0)
            set.push_back(name);
    }
    return set.empty() ? fmt::format("{:#04x}", flags)
                       : fmt::format("{:#04x} ({})", flags, fmt::join(set, ", "));
}

std::string moment_text(WallTime time) {
    if (time == WallTime())
        return "unknown";
    return fmt::format("{}.{:06} UTC", format_time(time, Zone::Utc, "%F %T"),
                       time.time_since_epoch().count() % 1'000'000);
}

std::string seconds_text(std::uint32_t seconds) {
    return seconds == 0 ? "0" : format_time(WallTime(std::chrono::seconds(seconds)), Zone::Utc, "%F %T UTC");
}

std::string version_text(std::uint32_t version) {
    return version == 0 ? "unknown"
                        : fmt::format("{}.{}.{}", version / 10'000, version / 100 % 100, version % 100);
}

std::string session_text(const Session& session) {
    std::vector<std::string> parts;
    const auto add = [&](std::string_view name, const auto& setting) {
        if (setting)
            parts.push_back(fmt::format("{}={}", name, *setting));
    };
    add("sql_mode", session.sql_mode);
    add("time_zone", session.time_zone);
    add("character_set_client", session.client_collation);
    add("collation_connection", session.connection_collation);
    add("collation_server", session.server_collation);
    add("collation_database", session.database_collation);
    add("auto_increment_increment", session.auto_increment_increment);
    add("auto_increment_offset", session.auto_increment_offset);
    add("lc_time_names", session.time_names_locale);
    add("sql_require_primary_key", session.require_primary_key);
    add("default_table_encryption", session.table_encryption);
    if (session.invoker_user && session.invoker_host)
        parts.push_back(fmt::format("invoker={}@{}", *session.invoker_user, *session.invoker_host));
    if ((session.options.value_or(0) & session_option::no_foreign_key_checks) != 0)
        parts.emplace_back("foreign_key_checks=0");
    if ((session.options.value_or(0) & session_option::no_unique_checks) != 0)
        parts.emplace_back("unique_checks=0");
    return fmt::to_string(fmt::join(parts, ", "));
}

/// Walks an event. Each field takes the bytes that were read since the one before it.
class FieldLister {
public:
    FieldLister(const Event& event, const Format& format)
        : event_(event), format_(format), cursor_(event.bytes.substr(0, header_size + event.body.size())),
          start_(cursor_.here()) {}

    std::vector<Field> list() {
        header();
        try {
            body();
            if (!cursor_.at_end())
                add("Data", bytes_text(cursor_.take_rest()));
        } catch (const DecodeError& fault) {
            cursor_.take_rest();
            add("Unreadable", fault.what());
        }
        if (const Bytes checksum = event_.bytes.substr(header_size + event_.body.size()); !checksum.empty())
            fields_.push_back({"Checksum", fmt::format("{:#010x}", little_endian(checksum)),
                               "CRC-32 of the header and the body.", checksum});
        return std::move(fields_);
    }

private:
    template <typename Text>
    void add(std::string name, const Text& text, std::string_view help = {}) {
        fields_.push_back({std::move(name), beginning_of(fmt::to_string(text), max_field_text), help,
                           cursor_.since(start_)});
        start_ = cursor_.here();
    }

    /// For a value that a parser has read already.
    template <typename Text>
    void add_sized(std::size_t size, std::string name, const Text& text, std::string_view help = {}) {
        cursor_.take(size);
        add(std::move(name), text, help);
    }

    void header() {
        using namespace event_flag;
        add("Timestamp", seconds_text(cursor_.u32()),
            "When the statement began, on the server where it first ran.");
        add("Type", event_name(EventType{cursor_.u8()}));
        add("Server id", cursor_.u32(), "The server where the event was first logged.");
        add("Size", cursor_.u32(), "In bytes, with header and checksum.");
        add("End position", cursor_.u32(),
            "Where the next event starts; in a relay log, in the source's binlog.");
        add("Flags", flags_text(cursor_.u16(), {{in_use, "file in use"},
                                                {thread_specific, "thread specific"},
                                                {suppress_use, "no USE"},
                                                {artificial, "artificial"},
                                                {relay_log, "written by the replica"},
                                                {ignorable, "ignorable"}}));
    }

    void body() {
        if (is_rows(event_.type()))
            return rows();
        if (is_query(event_.type()))
            return query();
        switch (event_.type()) {
            using enum EventType;
        case FormatDescription: return format_description();
        case Gtid:
        case AnonymousGtid: return plain_gtid();
        case TaggedGtid: return tagged_gtid();
        case MariadbGtid: return mariadb_gtid();
        case TableMap: return table_map();
        case TransactionPayload: return payload();
        case Rotate:
            add("Position", cursor_.u64(), "Where reading goes on in the next file.");
            return add("Next file", cursor_.take_rest());
        case Xid:
            return add("Xid", cursor_.u64(), "Ties the commit to the storage engine's, for crash recovery.");
        case BeginLoadQuery:
        case AppendBlock:
        case DeleteFile:
            return add("File id", cursor_.u32(), "Names the file of a LOAD DATA within this log.");
        case RowsQuery:
        case AnnotateRows: return rest_as("Statement", "The statement that changed the rows that follow.");
        case PreviousGtids:
        case MariadbGtidList: return rest_as("GTIDs", "What the files before this one hold.");
        case Intvar:
        case Rand:
        case UserVar: return rest_as("Setting", "The next statement needs it to give the same result again.");
        case XaPrepare: return rest_as("XA", "Prepared rows count only once a later XA COMMIT is logged.");
        case Incident:
            return rest_as("Incident", "Changes are missing from the log here, and replicas stop.");
        case BinlogCheckpoint: return rest_as("File", "The oldest file that crash recovery needs.");
        case Heartbeat:
        case HeartbeatV2: return rest_as("Place", "How far the log has come.");
        default: return;
        }
    }

    void rest_as(std::string name, std::string_view help) {
        add_sized(cursor_.left(), std::move(name), describe(event_, format_), help);
    }

    void format_description() {
        const Format format = parse_format(event_.bytes);
        add("Binlog version", cursor_.u16());
        add_sized(50, "Server version", format.server_version);
        add("Created", seconds_text(cursor_.u32()), "Set only in the first file after the server started.");
        add("Header size", cursor_.u8());
        add_sized(cursor_.left() - (format.checksums ? 1 : 0), "Post-header sizes",
                  "one for each event type");
        if (format.checksums)
            add_sized(1, "Checksum algorithm", "CRC32");
    }

    void logical_clock(const GtidEvent& gtid, bool is_sequence_number) {
        if (is_sequence_number)
            add("Sequence number", gtid.sequence_number, "Counts the transactions of this file.");
        else
            add("Last committed", gtid.last_committed,
                "A replica may apply it once the transaction with this sequence number is done.");
    }

    void commit_time(const GtidEvent& gtid, bool original) {
        if (original)
            add("Original commit time", moment_text(gtid.original_commit_time),
                "On the server where it first ran.");
        else
            add("Commit time", moment_text(gtid.commit_time), "On the server that wrote this log.");
    }

    void server_version(const GtidEvent& gtid, bool original) {
        add(original ? "Original server version" : "Server version",
            version_text(original ? gtid.original_server_version : gtid.server_version));
    }

    void gtid_flags(std::uint64_t flags) {
        add("GTID flags", flags_text(static_cast<unsigned>(flags), {{1, "may hold statements"}}));
    }

    void transaction_size(std::uint64_t size) {
        add("Transaction size", size, "In bytes as stored, from the start of this event.");
    }

    void plain_gtid() {
        const GtidEvent gtid = parse_gtid(event_);
        gtid_flags(cursor_.u8());
        add_sized(24, "GTID", event_.type() == EventType::Gtid ? id_text(gtid.id) : "anonymous");
        if (cursor_.at_end())
            return;
        add("Clock type", cursor_.u8());
        for (const bool second : {false, true}) {
            cursor_.u64();
            logical_clock(gtid, second);
        }
        if (cursor_.at_end())
            return;
        immediate_and_original(7, [&](bool original) { commit_time(gtid, original); });
        if (!cursor_.at_end())
            transaction_size(cursor_.packed());
        if (!cursor_.at_end())
            immediate_and_original(4, [&](bool original) { server_version(gtid, original); });
    }

    void immediate_and_original(std::size_t size, auto add_value) {
        const bool differs = (cursor_.take(size).back() & 0x80) != 0;
        add_value(false);
        if (differs) {
            cursor_.take(size);
            add_value(true);
        }
    }

    void tagged_gtid() {
        const GtidEvent gtid = parse_gtid(event_);
        const auto& id = std::get<gtid::Gtid>(gtid.id);
        add("Encoding version", cursor_.varint());
        add("Body size", cursor_.varint());
        add("Last required field", cursor_.varint());
        while (!cursor_.at_end()) {
            const auto field = cursor_.varint();
            const auto value = cursor_.varint();
            switch (field) {
            case 0: gtid_flags(value); break;
            case 1:
                for (std::size_t byte = 1; byte < id.origin.uuid.bytes.size(); ++byte)
                    cursor_.varint();
                add("Server UUID", id.origin.uuid.text());
                break;
            case 2: add("Number", id.number); break;
            case 3: add("Tag", cursor_.take(value)); break;
            case 4:
            case 5: logical_clock(gtid, field == 5); break;
            case 6:
            case 7: commit_time(gtid, field == 7); break;
            case 8: transaction_size(value); break;
            case 9:
            case 10: server_version(gtid, field == 10); break;
            default: return add_sized(cursor_.left(), "Further fields", fmt::format("from field {}", field));
            }
        }
    }

    void mariadb_gtid() {
        using namespace mariadb_flag;
        const GtidEvent gtid = parse_gtid(event_);
        add_sized(12, "GTID", id_text(gtid.id), "Domain, server id and sequence number.");
        add("GTID flags", flags_text(cursor_.u8(), {{standalone, "standalone"},
                                                    {commit_id, "group commit"},
                                                    {ddl, "DDL"},
                                                    {xa_prepare, "XA prepare"},
                                                    {xa_completion, "XA completion"}}));
        if ((gtid.flags & commit_id) != 0)
            add("Commit id", cursor_.u64(), "Transactions that share it may be applied in parallel.");
        if (!gtid.xa_id.empty())
            add_sized(cursor_.left(), "XA id", gtid.xa_id);
    }

    void query() {
        ByteBuffer inflated;
        const Query query = parse_query(event_, format_, inflated);
        add("Thread id", cursor_.u32(), "The connection that ran it.");
        add("Seconds", cursor_.u32(), "How long it ran. On a replica this includes the lag.");
        add("Schema size", cursor_.u8());
        add("Error code", cursor_.u16(), "A replica expects to meet the same error.");
        add("Session size", cursor_.u16());
        if (const std::size_t more = query.status_variables.data() - cursor_.here(); more != 0)
            add("File", bytes_text(cursor_.take(more)),
                "The id of the loaded file, and where the statement names it.");
        add_sized(query.status_variables.size(), "Session", session_text(parse_session(query)),
                  "The settings that the statement ran with.");
        add_sized(query.schema.size() + 1, "Schema", query.schema, "The connection's default schema.");
        add_sized(cursor_.left(), "Statement", sql_text(query));
    }

    void table_id() {
        add("Table id", cursor_.number(table_id_size(event_, format_)),
            "Ties rows to their table map. It changes when the table is altered or reopened.");
    }

    void table_map() {
        const Table table = parse_table_map(event_, format_);
        const auto listed = [&](auto text_of_column) {
            std::vector<std::string> texts;
            for (const Column& column : table.columns) {
                if (std::string text = text_of_column(column); !text.empty())
                    texts.push_back(std::move(text));
            }
            return fmt::to_string(fmt::join(texts, ", "));
        };
        table_id();
        add("Table flags", flags_text(cursor_.u16(), {}));
        add_sized(table.schema.size() + 2, "Schema", table.schema);
        add_sized(table.name.size() + 2, "Table", table.name);
        add("Columns", cursor_.packed());
        add_sized(table.columns.size(), "Types",
                  listed([](const Column& column) { return column.type_text(); }));
        add("Type details", bytes_text(cursor_.take(cursor_.packed())), "Sizes and digits.");
        add_sized(bitmap_size(table.columns.size()), "Nullable",
                  listed([](const Column& column) { return column.nullable ? column.name : ""; }));
        while (!cursor_.at_end()) {
            constexpr std::array<const char*, 14> names{
                "Metadata",     "Signedness",       "Character sets",       "Character sets",
                "Column names", "SET labels",       "ENUM labels",          "Geometry types",
                "Primary key",  "Primary key",      "Label character sets", "Label character sets",
                "Visibility",   "Vector dimensions"};
            constexpr std::uint8_t column_names = 4;
            const auto type = cursor_.u8();
            const Bytes value = cursor_.take(cursor_.packed());
            add(names[type < names.size() ? type : 0],
                type == column_names ? listed([](const Column& column) { return column.name; })
                                     : bytes_text(value),
                "Logged as binlog_row_metadata says.");
        }
    }

    void rows() {
        using namespace rows_flag;
        table_id();
        add("Row flags", flags_text(cursor_.u16(), {{statement_end, "ends the statement"},
                                                    {no_foreign_key_checks, "foreign_key_checks=0"},
                                                    {no_unique_checks, "unique_checks=0"},
                                                    {cascades_logged, "cascades are logged"}}));
        const RowsLayout layout = parse_rows_layout(event_, format_);
        if (!layout.extra_data.empty())
            add("Extra data", bytes_text(cursor_.take(layout.extra_data.size())), "Such as the partition.");
        add("Columns", cursor_.packed());
        if (!layout.before_columns.empty())
            add("Columns before", bytes_text(cursor_.take(layout.before_columns.size())),
                "A bit for each that is logged.");
        if (!layout.after_columns.empty())
            add("Columns after", bytes_text(cursor_.take(layout.after_columns.size())),
                "A bit for each that is logged.");
        add("Rows", format_count(cursor_.take_rest().size(), "byte"));
    }

    void payload() {
        const Payload payload = parse_payload(event_);
        add_sized(payload.data.data() - cursor_.here(), "Compression", describe(event_, format_));
        add_sized(payload.data.size(), "Events", format_count(payload.data.size(), "byte"));
    }

    const Event& event_;
    const Format& format_;
    Cursor cursor_;
    const char* start_;
    std::vector<Field> fields_;
};

} // namespace

std::vector<Field> fields_of(const Event& event, const Format& format) {
    return FieldLister(event, format).list();
}

} // namespace relaylens::binlog
