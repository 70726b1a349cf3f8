#include "models/mysql/login_path_file.h"

#include "models/base/error.h"
#include "models/platform/io/files.h"
#include "models/platform/io/user.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

// The file holds 4 unused bytes and a 20-byte key. Each line of an option file follows as a 4-byte
// little-endian length and that many bytes of AES-128-ECB, under the key folded to 16 bytes by XOR.
namespace relaylens::mysql {
namespace {

using LoginKey = std::array<unsigned char, 16>;

std::optional<std::string> decrypt_line(std::string_view cipher, const LoginKey& key) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(EVP_CIPHER_CTX_new(),
                                                                                  EVP_CIPHER_CTX_free);
    std::vector<unsigned char> plain(cipher.size() + key.size());
    int body = 0;
    int tail = 0;
    if (!EVP_DecryptInit(context.get(), EVP_aes_128_ecb(), key.data(), nullptr) ||
        !EVP_DecryptUpdate(context.get(), plain.data(), &body,
                           reinterpret_cast<const unsigned char*>(cipher.data()),
                           static_cast<int>(cipher.size())) ||
        !EVP_DecryptFinal(context.get(), plain.data() + body, &tail))
        return std::nullopt;
    return std::string(plain.begin(), plain.begin() + body + tail);
}

std::optional<std::string> decrypt_login_file(std::string_view bytes) {
    constexpr std::size_t key_start = 4;
    constexpr std::size_t key_size = 20;
    if (bytes.size() < key_start + key_size)
        return std::nullopt;
    LoginKey key{};
    for (std::size_t i = 0; i < key_size; ++i)
        key[i % key.size()] ^= static_cast<unsigned char>(bytes[key_start + i]);
    bytes.remove_prefix(key_start + key_size);

    std::string text;
    while (bytes.size() >= 4) {
        std::size_t length = 0;
        for (std::size_t i = 0; i < 4; ++i)
            length |= std::size_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
        bytes.remove_prefix(4);
        const auto line = length <= bytes.size() ? decrypt_line(bytes.substr(0, length), key) : std::nullopt;
        if (!line)
            return std::nullopt;
        text += *line;
        bytes.remove_prefix(length);
    }
    return bytes.empty() ? std::optional(text) : std::nullopt;
}

} // namespace

std::filesystem::path login_path_file() {
    const char* chosen = std::getenv("MYSQL_TEST_LOGIN_FILE");
    return chosen ? chosen : home_folder() / ".mylogin.cnf";
}

std::vector<FileOption> read_login_paths(const std::filesystem::path& file) {
    const auto bytes = read_small_file(file);
    if (!bytes || bytes->empty())
        return {};
    const auto text = decrypt_login_file(*bytes);
    if (!text)
        throw Error(
            fmt::format("{} is damaged. Remove it, and set its login paths again with mysql_config_editor.",
                        file.string()));
    return parse_option_file(*text, file);
}

} // namespace relaylens::mysql
