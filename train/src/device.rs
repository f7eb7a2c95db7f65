//! Where the net learns.

use anyhow::{Result, ensure};
use tch::{Cuda, Device};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum DeviceName {
    #[default]
    Cpu,
    Cuda,
}

impl DeviceName {
    pub fn open(self) -> Result<Device> {
        keep_freed_memory();
        let Self::Cuda = self else { return Ok(Device::Cpu) };
        // The linker drops this library, since nothing names its symbols, and then no GPU is found.
        // SAFETY: It is libtorch's own, and its initialisers only register kernels.
        let library =
            unsafe { libloading::Library::new(libloading::library_filename("torch_cuda")) };
        let detail = library.as_ref().err().map(|cause| format!(" ({cause})")).unwrap_or_default();
        std::mem::forget(library);
        ensure!(
            Cuda::is_available(),
            "--device cuda: no usable GPU was found{detail}. It needs an NVIDIA GPU, and PyTorch \
             2.11 with its CUDA libraries, named by LIBTORCH or LIBTORCH_USE_PYTORCH=1"
        );
        Ok(Device::Cuda(0))
    }
}

/// By default glibc hands each large tensor back to the system, which costs a tenth of a run's time.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD, libc::M_TOP_PAD] {
        // SAFETY: These only tune the allocator, and no other thread has started.
        unsafe { libc::mallopt(setting, 32 << 20) };
    }
}
