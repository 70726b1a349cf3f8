#include "app/demo/sandbox.h"
#include "models/base/text.h"
#include "models/platform/io/child_process.h"
#include "models/platform/io/files.h"
#include "tests/support/logs/logs.h"

#include <fmt/format.h>

// fuzz_seeds CASES CORPUS has real servers run the SQL files in CASES, and cuts their logs into first inputs
// for the fuzzer.
namespace relaylens::fuzz {
namespace {

namespace fs = std::filesystem;

class SeedCutter : public binlog::Visitor {
public:
    explicit SeedCutter(fs::path corpus) : corpus_(std::move(corpus)) {}

    void cut(const fs::path& file) {
        log_ = read_file(file);
        const auto start = binlog::file_magic.size();
        head_size_ = start + test::events_in(log_).front().bytes.size();
        binlog::Decoder().decode({file.native(), start, std::string_view(log_).substr(start)}, *this);
    }

    void on_rows(const binlog::Transaction&, const binlog::RowsEvent& event) override {
        binlog::RowReader reader(event);
        while (const auto* row = reader.next()) {
            for (const auto& value : row->after) {
                if (value.column->kind == binlog::ValueKind::Json && !value.data.empty())
                    save("json", '\0' + std::string(value.data));
            }
        }
    }
    void on_statement(const binlog::Transaction&, const binlog::Statement& statement) override {
        save("sql", statement.query.sql);
    }
    void on_end(const binlog::Transaction& transaction, binlog::Outcome, std::uint64_t end) override {
        save("events",
             log_.substr(0, head_size_) + log_.substr(transaction.position, end - transaction.position));
    }

private:
    void save(std::string_view target, std::string_view input) const {
        constexpr std::size_t max_seed = 4096;
        if (input.size() <= max_seed)
            replace_file(corpus_ / target / std::to_string(std::hash<std::string_view>()(input)), input);
    }

    fs::path corpus_;
    std::string log_;
    std::size_t head_size_ = 0;
};

void make_seeds(const fs::path& cases, const fs::path& corpus, demo::Flavour flavour, std::string option) {
    demo::Sandbox sandbox;
    const auto& server = sandbox.start({.flavour = flavour, .options = {std::move(option)}});
    for (const auto& file : fs::directory_iterator(cases)) {
        auto client = server.client("mysql");
        client.input = read_file(file);
        run_process(client); // A case for another server logs what it can.
        try {
            SeedCutter(corpus).cut(server.rotate_binlog());
        } catch (const binlog::LogFault& fault) {
            fmt::println("{} gives seeds only up to {}", file.path().filename().native(), fault.what());
        }
    }
}

} // namespace
} // namespace relaylens::fuzz

int main(int count, char** arguments) try {
    using enum relaylens::demo::Flavour;
    if (count != 3)
        throw relaylens::UsageError("usage: fuzz_seeds CASES CORPUS");
    for (const auto& [flavour, option] : {std::pair{Mysql96, "--binlog-row-metadata=FULL"},
                                          {Mysql57, "--binlog-format=STATEMENT"},
                                          {Mysql57, "--binlog-rows-query-log-events"},
                                          {Mariadb, "--binlog-row-metadata=FULL"}})
        relaylens::fuzz::make_seeds(arguments[1], arguments[2], flavour, option);
} catch (const std::exception& error) {
    fmt::println(stderr, "{}", error.what());
    return 1;
}
