//! The adapter, its kernels, and buffers to and from it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

use bytemuck::Pod;
use encase::internal::{CreateFrom, WriteInto};
use encase::{ShaderSize, ShaderType, StorageBuffer, UniformBuffer};
use wgpu::{Buffer, BufferUsages, ComputePipeline};

use super::source;
use crate::gpu_error::GpuError;

/// Launches under way at one time. They keep the device busy while threads prepare others, and bound its memory.
const MOST_LAUNCHES: usize = 4;
const LOST: &str = "the device was lost";

pub(super) type Result<T> = std::result::Result<T, GpuError>;

pub(crate) struct Gpu {
    pub name: String,
    pub device: wgpu::Device,
    queue: wgpu::Queue,
    pub trace: ComputePipeline,
    pub reduce: ComputePipeline,
    pub shade: ComputePipeline,
    /// The first thing that went wrong. Nothing that the device returns after it is trusted.
    fault: Arc<OnceLock<GpuError>>,
    turns: [Mutex<()>; MOST_LAUNCHES],
}

impl Gpu {
    /// The process's one device, so that a batch compiles the kernels once. One that has failed is replaced.
    pub fn shared() -> Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Gpu>>> = Mutex::new(None);
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let gpu = shared
            .take()
            .filter(|gpu| gpu.check().is_ok())
            .map_or_else(|| Self::open(|best| best).map(Arc::new), Ok)?;
        Ok(shared.insert(gpu).clone())
    }

    /// Opens the most powerful adapter, which may be a software one, with limits chosen from the best that it has.
    pub fn open(limits: impl Fn(wgpu::Limits) -> wgpu::Limits) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor });
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| GpuError::Missing)?;
        let name = adapter.get_info().name;
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits(adapter.limits()), ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| failure(&name, error))?;

        let fault = Arc::new(OnceLock::new());
        let adapter = name.clone();
        let noted = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            noted.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::Memory { adapter: adapter.clone() },
                error => failure(&adapter, error),
            });
        }));
        let adapter = name.clone();
        let noted = fault.clone();
        device.set_device_lost_callback(move |_, cause| {
            noted.get_or_init(|| failure(&adapter, format!("{LOST}. {cause}").trim_end()));
        });

        let source = wgpu::ShaderSource::Wgsl(source::kernels().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let [trace, reduce, shade] = ["trace", "reduce", "shade"].map(|kernel| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(kernel),
                layout: None,
                module: &module,
                entry_point: Some(kernel),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let gpu = Self { name, device, queue, trace, reduce, shade, fault, turns: Default::default() };
        gpu.check().map(|()| gpu)
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// The fault behind a failure if the driver has named one, or else this cause.
    pub fn failure(&self, cause: impl ToString) -> GpuError {
        self.fault.get().cloned().unwrap_or_else(|| failure(&self.name, cause))
    }

    /// To be held while a launch has buffers on the device.
    pub fn turn(&self) -> MutexGuard<'_, ()> {
        let thread = rayon::current_thread_index().unwrap_or(0);
        self.turns[thread % MOST_LAUNCHES].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A buffer of `count` items that are all zero. It has at least one, as a kernel's array must.
    pub fn zeroed<T: ShaderSize>(&self, count: usize) -> Result<Buffer> {
        self.storage(count.max(1) as u64 * T::SHADER_SIZE.get())
    }

    fn storage(&self, size: u64) -> Result<Buffer> {
        let limits = self.device.limits();
        if size > limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) {
            return Err(GpuError::Memory { adapter: self.name.clone() });
        }
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    /// Structs, laid out as WGSL wants them.
    pub fn upload<T: ShaderType + ShaderSize + WriteInto>(&self, items: &[T]) -> Result<Buffer> {
        let mut bytes = StorageBuffer::new(Vec::<u8>::new());
        bytes.write(items).map_err(|error| self.failure(error))?;
        self.upload_plain(&bytes.into_inner())
    }

    /// Tables that the processor keeps in whole vectors, which need no other layout.
    pub fn upload_plain<T: Pod>(&self, items: &[T]) -> Result<Buffer> {
        let buffer = self.storage((items.len().max(1) * size_of::<T>()) as u64)?;
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        self.check().map(|()| buffer)
    }

    /// One value that every invocation reads.
    pub fn uniform<T: ShaderType + WriteInto>(&self, value: &T) -> Result<Buffer> {
        let mut bytes = UniformBuffer::new(Vec::<u8>::new());
        bytes.write(value).map_err(|error| self.failure(error))?;
        let bytes = bytes.into_inner();
        let buffer = self.buffer(bytes.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        self.queue.write_buffer(&buffer, 0, &bytes);
        self.check().map(|()| buffer)
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.device.create_buffer(&descriptor);
        self.check().map(|()| buffer)
    }

    /// Runs a kernel `count` times. Each group of buffers is bound in order, from 0.
    pub fn run(&self, kernel: &ComputePipeline, count: usize, groups: &[&[&Buffer]]) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(kernel);
        for (number, buffers) in (0..).zip(groups).filter(|(_, buffers)| !buffers.is_empty()) {
            let entries: Vec<_> = (0..)
                .zip(*buffers)
                .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
                .collect();
            let layout = &kernel.get_bind_group_layout(number);
            let group =
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
            pass.set_bind_group(number, &group, &[]);
        }
        pass.dispatch_workgroups(count.div_ceil(source::WORKGROUP) as u32, 1, 1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.check()
    }

    /// Waits for the kernels that have been started, and reads the first `count` items of a buffer.
    pub fn download<T: ShaderType + ShaderSize + CreateFrom>(&self, buffer: &Buffer, count: usize) -> Result<Vec<T>> {
        let size = count as u64 * T::SHADER_SIZE.get();
        if size == 0 {
            return Ok(Vec::new());
        }
        let copy = self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, size);
        let (sender, receiver) = mpsc::channel();
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |mapped| _ = sender.send(mapped));
        let submission_index = self.queue.submit([encoder.finish()]);
        self.check()?;
        submission_index.as_ref().ok_or_else(|| self.failure("it accepts no more work"))?;
        // wgpu panics when a driver is reset during the wait.
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        let lost = |_| self.fault.get_or_init(|| failure(&self.name, LOST)).clone();
        catch_unwind(wait).map_err(lost)?.map_err(|error| self.failure(error))?;
        self.check()?;
        receiver.recv().map_err(|error| self.failure(error))?.map_err(|error| self.failure(error))?;
        let bytes = copy.get_mapped_range(..).map_err(|error| self.failure(error))?;
        StorageBuffer::new(&bytes[..]).create().map_err(|error| self.failure(error))
    }
}

fn failure(adapter: &str, cause: impl ToString) -> GpuError {
    GpuError::Failed { adapter: adapter.to_owned(), cause: cause.to_string() }
}
