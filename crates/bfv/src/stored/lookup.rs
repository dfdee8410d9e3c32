//! The bodies of a small reply and of a prepared database.

use ringmill_ntt_core::Result;

use super::Body;
use super::body::{Reader, Writer, malformed, packed_len, require};
use super::frame::Kind;
use super::objects::{poly_len, read_estimate, read_poly, write_estimate, write_poly};
use crate::keys::KeyTag;
use crate::noise::Estimate;
use crate::params::MAX_BITS;
use crate::{Context, Database, Lookup, Params, Reply};

impl Body for Reply {
    const KIND: Kind = Kind::Reply;

    fn params(&self) -> &Params {
        &self.params
    }

    fn max_len(params: &Params) -> u64 {
        24 + u64::from(u32::MAX) * 2 * packed_len(params.degree(), 1 << MAX_BITS) as u64
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        out.bytes((self.len() as u32).to_le_bytes());
        out.bytes(self.bits.map(|bits| bits as u8));
        write_estimate(out, self.noise);
        out.bytes(self.noise.tag.0.to_le_bytes());
        self.words.iter().zip(self.bits).for_each(|(words, bits)| out.pack(words, 1 << bits));
        Ok(())
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        let (count, bits) = (input.u32()?, input.array::<2>()?.map(u32::from));
        let (estimate, tag) = (read_estimate(input)?, KeyTag(input.u64()?));
        require(count > 0, "the number of ciphertexts is out of range")?;
        let (params, degree) = (context.params().clone(), context.params().degree());
        let possible = params.plain_modulus().ilog2() + 1..=MAX_BITS;
        require(
            bits.iter().all(|bits| possible.contains(bits)),
            "the width of a word is out of range",
        )?;

        let mut words = [Vec::new(), Vec::new()];
        for (words, bits) in words.iter_mut().zip(bits) {
            input.expect(u64::from(count) * packed_len(degree, 1 << bits) as u64)?;
            words.resize(count as usize * degree, 0);
            input.unpack(words, 1 << bits)?;
        }
        Ok(Self { params, bits, words, noise: Estimate { tag, ..estimate } })
    }
}

/// The bytes that all the plaintexts take.
fn plaintexts_len(lookup: &Lookup) -> u64 {
    let params = lookup.context.params();
    lookup.grid.plaintexts().saturating_mul(poly_len(params.degree(), params.primes()))
}

impl Body for Database {
    const KIND: Kind = Kind::Database;

    fn params(&self) -> &Params {
        self.lookup.context.params()
    }

    fn max_len(_: &Params) -> u64 {
        isize::MAX as u64
    }

    fn write(&self, out: &mut Writer) -> Result<()> {
        let side = self.lookup.context.evaluation();
        let ring = side.ring(self.params().top());
        out.bytes(self.lookup.grid.label());
        out.reserve(plaintexts_len(&self.lookup) as usize);
        let places = 0..self.lookup.grid.width;
        let plaintexts =
            self.lines.iter().flat_map(|line| places.clone().map(|at| line.view().part(at, 1)));
        plaintexts.into_iter().try_for_each(|plain| write_poly(out, side, &ring, plain))
    }

    fn read(context: &Context, input: &mut Reader<'_>) -> Result<Self> {
        let mut size =
            || usize::try_from(input.u64()?).map_err(|_| malformed("a size is out of range"));
        let lookup = Lookup::new(context, size()?, size()?)?;
        input.expect(plaintexts_len(&lookup))?;
        let (side, grid) = (context.evaluation(), lookup.grid);
        let ring = side.ring(context.params().top());
        let read_line = |_| {
            let mut line = side.buffer(grid.width, ring.limbs())?;
            for place in 0..grid.width {
                read_poly(input, side, &ring, line.view_mut()?.part(place, 1))?;
            }
            Ok(line)
        };
        let lines = (0..grid.lines * grid.parts).map(read_line).collect::<Result<_>>()?;
        Ok(Self { lookup, lines })
    }
}
