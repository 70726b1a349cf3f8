#include "models/sql/credentials.h"

#include <gmock/gmock.h>

namespace relaylens::sql {
namespace {

TEST(Credentials, EndAStatement) {
    // What follows the bar must go.
    for (const std::string_view marked : {
             "CREATE USER 'a'@'%' IDENTIFIED| WITH 'caching_sha2_password' AS '$A$005$\\'x'",
             "alter /* c */ user a\nidentified| by 'new' replace 'old', b identified by 'x'",
             "CREATE OR REPLACE USER a IDENTIFIED| VIA ed25519 USING PASSWORD('x')",
             "/*!80001 ALTER USER a IDENTIFIED| WITH p AS 0x2441 */",
             "GRANT ALL ON *.* TO a IDENTIFIED| BY PASSWORD '*AB'",
             "SET PASSWORD FOR 'a'@'%'|='*AB'",
             "SET PASSWORD| = 'x'",
             "CREATE SERVER s FOREIGN DATA WRAPPER mysql OPTIONS (USER 'a', PASSWORD| 'x')",
             "ALTER SERVER s OPTIONS(PASSWORD|\"x\")",
             "CHANGE MASTER TO MASTER_USER='a', MASTER_PASSWORD|='x'",
             "CHANGE REPLICATION SOURCE TO SOURCE_PASSWORD| /* new */ = 'x'",
             "START REPLICA USER='a' PASSWORD|='x'",
             "UPDATE mysql.user SET authentication_string| = '*AB'",
             "CREATE TABLE t (a INT) ENGINE=FEDERATED CONNECTION='mysql|://a:x@h/d/t'",
             "Error 'It's there' on query. Query: 'CREATE USER a IDENTIFIED| BY 'x''",
         }) {
        const auto parts = std::pair(marked.substr(0, marked.find('|')), marked.substr(marked.find('|') + 1));
        EXPECT_EQ(without_credentials(std::string(parts.first).append(parts.second)),
                  std::string(parts.first) + " …");
    }
    for (const auto* harmless :
         {"", "ALTER TABLE user ADD password CHAR(60), ADD KEY password (password)", "GRANT ALL ON d.* TO a",
          "ALTER USER a PASSWORD EXPIRE", "CREATE TABLE server (options TEXT, password TEXT)",
          "Unknown column 'password' in 'field list'"})
        EXPECT_EQ(without_credentials(harmless), harmless);
}

} // namespace
} // namespace relaylens::sql
