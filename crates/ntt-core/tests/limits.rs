//! A small device: work past its limits is refused, and its memory is reused.

use std::any::Any;
use std::sync::Arc;

use ringmill_ntt_core::arithmetic::TransformSpec;
use ringmill_ntt_core::backend::{Automorphism, Binary, Conversion, Convert, Scale, Unary};
use ringmill_ntt_core::memory::{Buffer, View, ViewMut};
use ringmill_ntt_core::{
    Backend, Device, DeviceInfo, Error, ErrorKind, Field, FieldNtt, Result, Ring, reference,
};

type Opaque = Box<dyn Any + Send + Sync>;

/// A block holds a share of `live` and no words, so only calls that touch none may reach it.
struct Small {
    live: Arc<()>,
    room: usize,
}

macro_rules! from_the_reference {
    ($($name:ident($($arg:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($arg: $type),*) -> Result<$output> {
            reference::device().backend().$name($($arg),*)
        }
    )*};
}

impl Backend for Small {
    fn info(&self) -> DeviceInfo {
        let mut info = DeviceInfo::new("small", "a test double");
        (info.min_degree, info.max_modulus_bits) = (4, 5);
        info
    }

    fn allocate(&self, _: usize) -> Result<Opaque> {
        if Arc::weak_count(&self.live) >= self.room {
            return Err(Error::new(ErrorKind::OutOfMemory, "full"));
        }
        Ok(Box::new(Arc::downgrade(&self.live)))
    }

    from_the_reference! {
        plan_ring(transforms: &[TransformSpec]) -> Opaque;
        plan_conversion(conversion: &Conversion) -> Opaque;
        upload(out: ViewMut<'_>, words: &[u64]) -> ();
        download(input: View<'_>, words: &mut [u64]) -> ();
        copy(out: ViewMut<'_>, input: View<'_>) -> ();
        zero(out: ViewMut<'_>) -> ();
        forward(call: Unary<'_>) -> ();
        inverse(call: Unary<'_>) -> ();
        negate(call: Unary<'_>) -> ();
        add(call: Binary<'_>) -> ();
        subtract(call: Binary<'_>) -> ();
        multiply(call: Binary<'_>) -> ();
        multiply_accumulate(call: Binary<'_>) -> ();
        scale(call: Scale<'_>) -> ();
        automorphism(call: Automorphism<'_>) -> ();
        convert(call: Convert<'_>) -> ();
        synchronize() -> ();
    }
}

/// A device with room for so many blocks, and the number that it holds.
fn small(room: usize) -> (Device, impl Fn() -> usize) {
    let live = Arc::new(());
    (Device::new(Small { live: live.clone(), room }), move || Arc::weak_count(&live))
}

#[test]
fn work_past_the_limits_is_refused() -> Result<()> {
    let (device, _) = small(1);
    let elsewhere = Ring::new(&reference::device(), 4, &[17])?;
    let moved = elsewhere.to_device(&device)?;
    assert!(moved == Ring::new(&device, 4, &[17])? && moved != elsewhere);
    // The words must be copied, and this device cannot hold any.
    assert!(moved.import(&elsewhere.poly(&[1; 4])?).is_err());
    assert_eq!(Ring::new(&device, 2, &[17]).unwrap_err().kind(), ErrorKind::InvalidDegree);
    assert_eq!(Ring::new(&device, 4, &[41]).unwrap_err().kind(), ErrorKind::Unsupported);
    let transform = FieldNtt::new(&device, &Field::goldilocks(), 4);
    assert_eq!(transform.unwrap_err().kind(), ErrorKind::Unsupported);
    let (mut own, other) = (Buffer::new(&device, 1, 1, 4)?, reference::device());
    let error = other.zero(own.view_mut()?).unwrap_err();
    assert!(error.kind() == ErrorKind::Mismatch && error.to_string().contains("different devices"));
    Ok(())
}

#[test]
fn idle_buffers_make_room_and_live_ones_do_not() -> Result<()> {
    let (device, _) = small(1);
    let first = Buffer::new(&device, 1, 1, 4)?;
    assert_eq!(Buffer::new(&device, 2, 1, 4).unwrap_err().kind(), ErrorKind::OutOfMemory);
    drop(first);
    Buffer::new(&device, 2, 1, 4).map(drop)
}

#[test]
fn the_pool_keeps_a_gibibyte_in_up_to_1024_blocks() -> Result<()> {
    let (device, held) = small(usize::MAX);
    let drop_mebibytes = |size: usize| Buffer::new(&device, size, 1, 1 << 17).map(drop);
    for (size, blocks) in [(1024, 1), (1025, 1), (1024, 1), (1000, 1), (24, 2), (24, 2), (1, 2)] {
        drop_mebibytes(size)?;
        assert_eq!(held(), blocks, "after {size} MiB");
    }
    device.release_memory();
    drop((0..1030).map(|_| Buffer::new(&device, 1, 1, 4)).collect::<Result<Vec<_>>>()?);
    assert_eq!(held(), 1024);
    Ok(())
}
