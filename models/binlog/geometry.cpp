#include "models/binlog/geometry.h"

#include "models/base/digits.h"
#include "models/binlog/input_limits.h"

#include <fmt/format.h>

#include <cmath>

namespace relaylens::binlog {
namespace {

enum class Shape : std::uint8_t {
    Point = 1,
    LineString,
    Polygon,
    MultiPoint,
    MultiLineString,
    MultiPolygon,
    Collection
};

constexpr std::string_view shape_names[] = {
    "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"};

class WktWriter {
public:
    WktWriter(TextBuffer& out, Cursor& wkb) : out_(out), wkb_(wkb) {}

    /// The parts of a MULTI shape are not `named`.
    void write_shape(bool named, int depth) {
        if (depth > max_geometry_depth)
            throw DecodeError(fmt::format("a geometry is nested more than {} deep", max_geometry_depth));
        big_endian_ = wkb_.u8() == 0;
        const auto type = read<std::uint32_t>();
        if (type < 1 || type > std::size(shape_names))
            throw DecodeError(fmt::format("a geometry has the unknown type {}", type));
        if (named)
            out_.append(shape_names[type - 1]);
        switch (const auto shape = static_cast<Shape>(type)) {
        case Shape::Point: return write_list(1, [&] { write_point(); });
        case Shape::LineString: return write_points();
        case Shape::Polygon: return write_list(read<std::uint32_t>(), [&] { write_points(); });
        default:
            return write_list(read<std::uint32_t>(),
                              [&] { write_shape(shape == Shape::Collection, depth + 1); });
        }
    }

private:
    template <typename Number>
    Number read() {
        const auto number = load<Number>(wkb_.take(sizeof(Number)).data());
        return big_endian_ ? std::byteswap(number) : number;
    }

    void write_list(std::uint32_t count, auto write_item) {
        if (count == 0)
            return out_.append(" EMPTY");
        for (std::uint32_t index = 0; index < count; ++index) {
            out_.append(index == 0 ? '(' : ',');
            write_item();
        }
        out_.append(')');
    }

    void write_points() {
        write_list(read<std::uint32_t>(), [&] { write_point(); });
    }

    void write_point() {
        write_coordinate();
        out_.append(' ');
        write_coordinate();
    }

    void write_coordinate() {
        const auto number = std::bit_cast<double>(read<std::uint64_t>());
        if (!std::isfinite(number))
            throw DecodeError("a coordinate is not a number");
        out_.advance_to(write_shortest(out_.room(max_number_size), number));
    }

    TextBuffer& out_;
    Cursor& wkb_;
    bool big_endian_ = false;
};

} // namespace

void write_wkt(TextBuffer& out, Bytes stored) {
    Cursor cursor(stored);
    if (const auto srid = cursor.u32(); srid != 0)
        out.append(fmt::format("SRID={};", srid));
    WktWriter(out, cursor).write_shape(true, 0);
    if (!cursor.at_end())
        throw DecodeError("bytes follow a geometry");
}

} // namespace relaylens::binlog
