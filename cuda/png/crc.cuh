/* CRC-32 in parts. The checksum is a remainder of polynomials over GF(2), so each part's remainder,
 * times x to the number of bits after it, can be added to the others' in any order. */
#pragma once

#include "codec/png/runs.h"

/* The top bit is the coefficient of x^0. */
using Polynomial = uint32_t;

constexpr Polynomial POLYNOMIAL_ONE = 1U << 31;

PORTABLE constexpr Polynomial times_x(Polynomial value)
{
    return value >> 1 ^ (value & 1 ? 0xedb88320U : 0);
}

PORTABLE constexpr Polynomial crc_multiply(Polynomial a, Polynomial b)
{
    Polynomial product = 0;
    for (; a; a <<= 1, b = times_x(b))
        product ^= a & POLYNOMIAL_ONE ? b : 0;
    return product;
}

PORTABLE constexpr Polynomial crc_add_byte(Polynomial crc, uint8_t byte)
{
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++)
        crc = times_x(crc);
    return crc;
}

/* The remainder after a chunk's type. */
PORTABLE constexpr Polynomial crc_of_type(const char (&type)[5])
{
    Polynomial crc = UINT32_MAX;
    for (int i = 0; i < 4; i++)
        crc = crc_add_byte(crc, type[i]);
    return crc;
}

/* What multiplies a remainder that has this many pieces, or tiles, after it. */
struct CrcShifts {
    Polynomial pieces[256], tiles[256];
};

constexpr CrcShifts make_crc_shifts()
{
    Polynomial piece = POLYNOMIAL_ONE;
    for (int i = 0; i < PIECE_SIZE; i++)
        piece = crc_add_byte(piece, 0);
    CrcShifts shifts = {{POLYNOMIAL_ONE}, {POLYNOMIAL_ONE}};
    for (int i = 1; i < TILE_PIECES; i++)
        shifts.pieces[i] = crc_multiply(shifts.pieces[i - 1], piece);
    Polynomial tile = crc_multiply(shifts.pieces[TILE_PIECES - 1], piece);
    for (size_t i = 1; i < COUNT(shifts.tiles); i++)
        shifts.tiles[i] = crc_multiply(shifts.tiles[i - 1], tile);
    return shifts;
}

inline constexpr CrcShifts CRC_SHIFTS = make_crc_shifts();
