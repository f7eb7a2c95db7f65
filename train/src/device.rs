//! Where the net learns.

use anyhow::{Result, ensure};
use tch::Cuda;

use crate::tensor::Device;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum DeviceName {
    #[default]
    Cpu,
    Cuda,
}

impl DeviceName {
    pub fn open(self) -> Result<Device> {
        let Self::Cuda = self else { return Ok(Device::Host) };
        // The linker drops this library, since nothing names its symbols, and then no GPU is found.
        // SAFETY: It is libtorch's own, and its initialisers only register kernels.
        let library =
            unsafe { libloading::Library::new(libloading::library_filename("torch_cuda")) };
        let detail = library.as_ref().err().map(|cause| format!(" ({cause})")).unwrap_or_default();
        std::mem::forget(library);
        ensure!(
            Cuda::is_available(),
            "--device cuda: no usable GPU was found{detail}. It needs an NVIDIA GPU, and PyTorch \
             2.11 with its CUDA libraries. In a checkout, name that by LIBTORCH or LIBTORCH_USE_PYTORCH=1"
        );
        Ok(Device::Torch(tch::Device::Cuda(0)))
    }
}
