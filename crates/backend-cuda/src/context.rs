//! An open device: its primary context, one stream, and the memory and modules in them.
//!
//! The context is current only for the length of a call. So any thread may call, and a program's own
//! CUDA state is left as it was.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{
    CUcontext, CUdevice, CUdeviceptr, CUevent, CUevent_flags, CUfunction, CUmodule, CUstream,
    CUstream_flags,
};
use ringmill_gpu::{Argument, DiskCache, Driver, Kernel, Limits};
use ringmill_ntt_core::{Error, Result};

use crate::card::Card;
use crate::nvrtc::{self, Target};
use crate::status::call;

/// Everything made in a context holds it, so it goes last.
struct Context {
    device: CUdevice,
    handle: Handle<CUcontext>,
    /// Null only while opening.
    stream: Handle<CUstream>,
}

#[derive(Clone, Copy)]
struct Handle<T>(T);

// SAFETY: the driver's functions are thread safe, and its handles belong to no thread. The words of
// a pinned block are reached only through `&mut Pinned`.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

pub(crate) struct Cuda {
    context: Arc<Context>,
    limits: Limits,
    target: Target,
    /// What a cached kernel depends on, besides its source.
    compiler: String,
    cache: DiskCache,
}

pub(crate) struct Memory {
    context: Arc<Context>,
    address: CUdeviceptr,
    words: usize,
}

pub(crate) struct Pinned {
    context: Arc<Context>,
    start: Handle<*mut u64>,
    words: usize,
    /// Recorded after each copy. Null only while it is being made.
    copied: Handle<CUevent>,
}

pub(crate) struct Compiled {
    context: Arc<Context>,
    module: Handle<CUmodule>,
    function: Handle<CUfunction>,
    threads: u32,
}

impl Context {
    /// Runs `work`, which is given the stream, with the context current on this thread.
    fn enter<T>(&self, work: impl FnOnce(CUstream) -> Result<T>) -> Result<T> {
        // SAFETY: the context is retained while `self` lives.
        unsafe { call!(cuCtxPushCurrent_v2(self.handle.0))? };
        let outcome = work(self.stream.0);
        // SAFETY: it pops what was just pushed, into a live pointer.
        let popped = unsafe { call!(cuCtxPopCurrent_v2(&mut null_mut())) };
        outcome.and_then(|value| popped.map(|()| value))
    }

    /// Frees something that queued work may still use. The driver does not promise to wait for that.
    /// An error is dropped: one in a kernel sticks to the context, and the next call reports it.
    fn release(&self, free: impl FnOnce() -> Result<()>) {
        let _ = self.enter(|stream| {
            // SAFETY: the stream is live, and its context is current.
            let _ = unsafe { call!(cuStreamSynchronize(stream)) };
            free()
        });
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !self.stream.0.is_null() {
            // SAFETY: this is the stream's last use.
            self.release(|| unsafe { call!(cuStreamDestroy_v2(self.stream.0)) });
        }
        // SAFETY: it matches the retain in `open`, and nothing made in the context is left.
        let _ = unsafe { call!(cuDevicePrimaryCtxRelease_v2(self.device)) };
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the allocation is ours, and the stream is done with it.
        (self.context).release(|| unsafe { call!(cuMemFree_v2(self.address)) });
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: the block and the event are ours, and the stream is done with them.
        self.context.release(|| unsafe {
            if !self.copied.0.is_null() {
                let _ = call!(cuEventDestroy_v2(self.copied.0));
            }
            call!(cuMemFreeHost(self.start.0.cast()))
        });
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and the stream is done with its kernel.
        (self.context).release(|| unsafe { call!(cuModuleUnload(self.module.0)) });
    }
}

impl Memory {
    /// The address of `words` words at `offset`, which a copy to or from `pinned` may use.
    fn range(&self, offset: usize, words: usize, pinned: &Pinned) -> CUdeviceptr {
        assert!(words <= pinned.words && offset + words <= self.words);
        self.address + 8 * offset as u64
    }
}

impl Cuda {
    pub fn open(card: &Card) -> Result<Self> {
        let target = Target::for_device(card.architecture)?;
        let compiler =
            format!("{}, NVRTC {:?}, {:?}\n", card.name, nvrtc::version()?, target.options());
        let (mut handle, mut stream) = (null_mut(), null_mut());
        // SAFETY: a card comes from an initialised driver, and the pointer is live.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut handle, card.handle))? };
        let mut context =
            Context { device: card.handle, handle: Handle(handle), stream: Handle(null_mut()) };
        // It must not wait for the default stream, which the rest of the program may be using.
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the context is current, and the pointer is live.
        context.enter(|_| unsafe { call!(cuStreamCreate(&mut stream, flags)) })?;
        context.stream = Handle(stream);
        Ok(Self {
            context: Arc::new(context),
            limits: card.limits,
            target,
            compiler,
            cache: DiskCache::from_environment(),
        })
    }

    /// `image` is NVRTC's output for `kernel`.
    fn load(&self, kernel: &Kernel, image: &[u8]) -> Result<Compiled> {
        let (name, mut module) = (nvrtc::c_string(kernel.name()), null_mut());
        self.context.enter(|_| {
            // SAFETY: the context is current. A cubin holds its own length, and PTX ends in a zero.
            unsafe { call!(cuModuleLoadData(&mut module, image.as_ptr().cast())) }
        })?;
        let mut compiled = Compiled {
            context: self.context.clone(),
            module: Handle(module),
            function: Handle(null_mut()),
            threads: kernel.threads() as u32,
        };
        let function = &mut compiled.function.0;
        self.context.enter(|_| {
            // SAFETY: the context is current, and the module and the name are live.
            unsafe { call!(cuModuleGetFunction(function, module, name.as_ptr())) }
        })?;
        Ok(compiled)
    }
}

impl Driver for Cuda {
    type Memory = Memory;
    type Pinned = Pinned;
    type Compiled = Compiled;

    fn limits(&self) -> Limits {
        self.limits
    }

    fn allocate(&self, words: usize) -> Result<Memory> {
        let (mut address, bytes) = (0, words.saturating_mul(8));
        // SAFETY: the context is current, and the pointer is live.
        let made = (self.context).enter(|_| unsafe { call!(cuMemAlloc_v2(&mut address, bytes)) });
        made.map_err(|error| {
            Error::new(error.kind(), format!("cannot allocate {bytes} bytes. {error}"))
        })?;
        let context = self.context.clone();
        Ok(Memory { context, address, words })
    }

    fn pin(&self, words: usize) -> Result<Pinned> {
        let mut start = null_mut();
        // SAFETY: the context is current and the pointer is live. The block is zeroed once it exists,
        // so that it may be lent as words.
        self.context.enter(|_| unsafe {
            call!(cuMemAllocHost_v2(&mut start, words.saturating_mul(8)))?;
            start.cast::<u64>().write_bytes(0, words);
            Ok(())
        })?;
        let mut pinned = Pinned {
            context: self.context.clone(),
            start: Handle(start.cast()),
            words,
            copied: Handle(null_mut()),
        };
        let (event, flags) = (&mut pinned.copied.0, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32);
        // SAFETY: the context is current, and the pointer is live.
        (self.context).enter(|_| unsafe { call!(cuEventCreate(event, flags)) })?;
        Ok(pinned)
    }

    fn compile(&self, kernel: &Kernel) -> Result<Compiled> {
        let key = self.compiler.clone() + &kernel.source();
        if let Some(image) = self.cache.get(&key) {
            return self.load(kernel, &image);
        }
        let image = nvrtc::compile(kernel, self.target)?;
        let compiled = self.load(kernel, &image)?;
        self.cache.put(&key, || Ok(image));
        Ok(compiled)
    }

    fn launch(
        &self,
        kernel: &Compiled,
        blocks: usize,
        arguments: &[Argument<'_, Memory>],
    ) -> Result<()> {
        let pointer = |argument: &Argument<'_, Memory>| match argument {
            Argument::Memory(memory) => (&raw const memory.address).cast_mut().cast(),
            Argument::Value(bytes) => bytes.as_ptr().cast_mut().cast(),
        };
        let mut pointers: Vec<*mut c_void> = arguments.iter().map(pointer).collect();
        let (function, blocks, threads) = (kernel.function.0, blocks as u32, kernel.threads);
        // SAFETY: the context is current. The planner gives one value of the right size for each of
        // the kernel's parameters, and the driver copies them before it returns.
        self.context.enter(|stream| unsafe {
            call!(cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                pointers.as_mut_ptr(),
                null_mut()
            ))
        })
    }

    fn write(&self, from: &mut Pinned, words: usize, to: &Memory, offset: usize) -> Result<()> {
        let address = to.range(offset, words, from);
        // SAFETY: both ranges are in bounds. `wait` keeps the host off the block until the event.
        self.context.enter(|stream| unsafe {
            call!(cuMemcpyHtoDAsync_v2(address, from.start.0.cast(), 8 * words, stream))?;
            call!(cuEventRecord(from.copied.0, stream))
        })
    }

    fn read(&self, to: &mut Pinned, words: usize, from: &Memory, offset: usize) -> Result<()> {
        let address = from.range(offset, words, to);
        // SAFETY: as in `write`.
        self.context.enter(|stream| unsafe {
            call!(cuMemcpyDtoHAsync_v2(to.start.0.cast(), address, 8 * words, stream))?;
            call!(cuEventRecord(to.copied.0, stream))
        })
    }

    fn wait<'a>(&self, pinned: &'a mut Pinned) -> Result<&'a mut [u64]> {
        // SAFETY: the event is live, and one never recorded is complete. After it the device is done
        // with the block, which is initialised and borrowed exclusively.
        self.context.enter(|_| unsafe {
            call!(cuEventSynchronize(pinned.copied.0))?;
            Ok(std::slice::from_raw_parts_mut(pinned.start.0, pinned.words))
        })
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live, and its context is current.
        (self.context).enter(|stream| unsafe { call!(cuStreamSynchronize(stream)) })
    }
}
