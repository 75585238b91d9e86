// 64-bit arithmetic, as (low, high), and the modular arithmetic of `src/pattern/hash.rs`.

alias Wide = vec2<u32>;

const PRIME = Wide(~0u, MULTIPLIER - 1u);

fn add(a: Wide, b: Wide) -> Wide {
    let low = a.x + b.x;
    return Wide(low, a.y + b.y + u32(low < a.x));
}

fn multiply_words(a: u32, b: u32) -> Wide {
    let low_high = (a & 0xFFFFu) * (b >> 16u);
    let high_low = (a >> 16u) * (b & 0xFFFFu);
    let outer = Wide((a & 0xFFFFu) * (b & 0xFFFFu), (a >> 16u) * (b >> 16u));
    let inner = add(Wide(low_high << 16u, low_high >> 16u), Wide(high_low << 16u, high_low >> 16u));
    return add(outer, inner);
}

// For values below twice the prime.
fn reduce(value: Wide) -> Wide {
    let less_prime = add(value, add(~PRIME, Wide(1u, 0u)));
    return select(less_prime, value, less_prime.y > value.y);
}

// Congruent to (value + word) / 2^32, and below twice the prime.
fn shift_in(value: Wide, word: u32) -> Wide {
    let sum = add(value, Wide(word, 0u));
    return add(Wide(sum.y, 0u), multiply_words(sum.x, MULTIPLIER));
}

// (sum + a * word) / 2^32, modulo the prime.
fn multiply_step(sum: Wide, a: Wide, word: u32) -> Wide {
    let low = multiply_words(a.x, word);
    let high = add(multiply_words(a.y, word), Wide(low.y, 0u));
    return reduce(add(reduce(shift_in(sum, low.x)), reduce(high)));
}

// a * b / 2^64, modulo the prime. So a constant factor is kept multiplied by 2^64.
fn multiply(a: Wide, b: Wide) -> Wide {
    return multiply_step(multiply_step(Wide(), a, b.x), a, b.y);
}

fn multiply_by_power(value: Wide, base: Wide, exponent: u32) -> Wide {
    var result = value;
    var square = base;
    for (var rest = exponent; rest != 0u; rest >>= 1u) {
        result = select(result, multiply(result, square), (rest & 1u) != 0u);
        square = multiply(square, square);
    }
    return result;
}
