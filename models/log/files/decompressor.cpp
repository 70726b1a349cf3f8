#include "models/log/files/decompressor.h"

#include "models/base/error.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace relaylens::log {
namespace {

using namespace std::string_view_literals;

/// 128 MB: enough for every preset of zstd and xz, and for `zstd --long`.
constexpr int max_window_log = 27;

[[noreturn]] void throw_window_too_large() {
    throw Error("it needs more than 128 MB of memory to decompress. Decompress it first, or into a pipe");
}

/// zlib's and liblzma's streams are fed alike.
template <typename Stream, typename Step>
auto feed(Stream& stream, std::string_view& input, std::span<char>& output, Step step) {
    stream.next_in = reinterpret_cast<const unsigned char*>(input.data());
    stream.avail_in = static_cast<decltype(stream.avail_in)>(input.size());
    stream.next_out = reinterpret_cast<unsigned char*>(output.data());
    stream.avail_out = static_cast<decltype(stream.avail_out)>(output.size());
    const auto result = step();
    input.remove_prefix(input.size() - stream.avail_in);
    output = output.last(stream.avail_out);
    return result;
}

class Gzip : public Decompressor {
public:
    Gzip() {
        constexpr int with_gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK)
            throw std::bad_alloc();
    }
    ~Gzip() override { inflateEnd(&stream_); }

    void run(std::string_view& input, std::span<char>& output) override {
        if (whole_) {
            // Tapes and block copies pad with zeros, which gzip accepts too.
            input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
            if (input.empty())
                return;
            inflateReset(&stream_);
        }
        const int result = feed(stream_, input, output, [&] { return inflate(&stream_, Z_NO_FLUSH); });
        whole_ = result == Z_STREAM_END;
        if (!whole_ && result != Z_OK && result != Z_BUF_ERROR)
            throw Error(std::string("its gzip data is damaged: ") +
                        (stream_.msg ? stream_.msg : zError(result)));
    }

private:
    z_stream stream_{};
};

class Zstd : public Decompressor {
public:
    Zstd() {
        if (!context_)
            throw std::bad_alloc();
        ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, max_window_log);
    }
    ~Zstd() override { ZSTD_freeDCtx(context_); }

    void run(std::string_view& input, std::span<char>& output) override {
        if (whole_ && input.empty())
            return;
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{output.data(), output.size(), 0};
        const std::size_t result = ZSTD_decompressStream(context_, &to, &from);
        input.remove_prefix(from.pos);
        output = output.subspan(to.pos);
        whole_ = result == 0;
        if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
            throw_window_too_large();
        if (ZSTD_isError(result))
            throw Error(std::string("its zstd data cannot be decompressed: ") + ZSTD_getErrorName(result));
    }

private:
    ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Xz : public Decompressor {
public:
    Xz() {
        constexpr std::uint64_t decoder_state = 1 << 20;
        if (lzma_stream_decoder(&stream_, (1 << max_window_log) + decoder_state, LZMA_CONCATENATED) !=
            LZMA_OK)
            throw std::bad_alloc();
    }
    ~Xz() override { lzma_end(&stream_); }

    void run(std::string_view& input, std::span<char>& output) override {
        if (whole_)
            return;
        const lzma_action action = input.empty() ? LZMA_FINISH : LZMA_RUN;
        const lzma_ret result = feed(stream_, input, output, [&] { return lzma_code(&stream_, action); });
        whole_ = result == LZMA_STREAM_END;
        if (result == LZMA_MEMLIMIT_ERROR)
            throw_window_too_large();
        if (result == LZMA_MEM_ERROR)
            throw Error("there is not enough memory to decompress it");
        if (!whole_ && result != LZMA_OK && result != LZMA_BUF_ERROR)
            throw Error("its xz data is damaged");
    }

private:
    lzma_stream stream_{};
};

/// pzstd begins with one.
bool is_skippable_zstd_frame(std::string_view head) {
    return head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
}

} // namespace

std::unique_ptr<Decompressor> Decompressor::for_file(std::string_view head) {
    if (head.starts_with("\x1f\x8b"))
        return std::make_unique<Gzip>();
    if (head.starts_with("\x28\xb5\x2f\xfd") || is_skippable_zstd_frame(head))
        return std::make_unique<Zstd>();
    if (head.starts_with("\xfd\x37zXZ\0"sv))
        return std::make_unique<Xz>();
    return nullptr;
}

} // namespace relaylens::log
