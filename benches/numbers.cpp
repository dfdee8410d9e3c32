// NTL's and GMP's products, behind the interface of src/foreign.rs.

#include <NTL/ZZ_pX.h>
#include <gmpxx.h>

#include <cstdint>
#include <cstring>
#include <functional>

namespace {

// Multiplies its operands, and fills `len` words with the product.
using Job = std::function<void(uint64_t* out, size_t len)>;

// The words are a modulus and two polynomials, `width` for each number. The product is modulo x^n + 1.
Job* ntl(size_t width, const uint64_t* words, size_t len) {
    const long bytes = static_cast<long>(8 * width);
    const long n = static_cast<long>(len / width / 2);
    auto number = [&](long index) {
        return NTL::ZZFromBytes(reinterpret_cast<const unsigned char*>(words) + index * bytes, bytes);
    };
    const NTL::ZZ_pContext context(number(0));
    context.restore();
    NTL::ZZ_pX a, b, product;
    for (long i = 0; i < n; ++i) {
        SetCoeff(a, i, NTL::conv<NTL::ZZ_p>(number(1 + i)));
        SetCoeff(b, i, NTL::conv<NTL::ZZ_p>(number(1 + n + i)));
    }
    return new Job([=](uint64_t* out, size_t out_len) mutable {
        context.restore();
        mul(product, a, b);
        for (long i = n; i <= deg(product); ++i) {
            product[i - n] -= product[i];
        }
        for (long i = 0; i < static_cast<long>(out_len / width); ++i) {
            NTL::BytesFromZZ(reinterpret_cast<unsigned char*>(out) + i * bytes, rep(coeff(product, i)), bytes);
        }
    });
}

// The words are two integers of one length.
Job* gmp(const uint64_t* words, size_t len) {
    mpz_class x, y, product;
    mpz_import(x.get_mpz_t(), len / 2, -1, 8, 0, 0, words);
    mpz_import(y.get_mpz_t(), len / 2, -1, 8, 0, 0, words + len / 2);
    return new Job([=](uint64_t* out, size_t out_len) mutable {
        product = x * y;
        if (out_len > 0) {
            mpz_export(out, nullptr, -1, 8, 0, 0, product.get_mpz_t());
        }
    });
}

}  // namespace

extern "C" {

Job* peer_new(const char* name, size_t width, const uint64_t* words, size_t len) {
    if (std::strcmp(name, "NTL") == 0) {
        return ntl(width, words, len);
    }
    return std::strcmp(name, "GMP") == 0 ? gmp(words, len) : nullptr;
}

void peer_run(Job* job, uint64_t* out, size_t len) { (*job)(out, len); }

void peer_free(Job* job) { delete job; }
}
