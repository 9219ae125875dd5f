//! Putting a kernel into burn's queue of operations.

use std::fmt;

use burn::Tensor;
use burn::backend::fusion::custom::{
    CustomOpIr, HandleContainer, Operation, OperationIr, StreamId, TensorIr,
};
use burn::backend::fusion::{ExecutionError, FusionBackend, FusionRuntime};
use burn::tensor::{DType, Shape};
use burn_cubecl::ops::numeric::empty_device_contiguous_dtype;
use burn_cubecl::tensor::CubeTensor;
use burn_cubecl::{Cube, CubeBackend};
use cubecl::calculate_cube_count_elemwise;
use cubecl::prelude::{Client, CubeCount, CubeDim, TensorArg};

/// The threads of a cube. Every GPU allows so many.
pub(crate) const THREADS: usize = 256;

type Runtime = <CubeBackend as FusionBackend>::FusionRuntime;

/// What a kernel is launched with.
pub(crate) struct Launch {
    pub(crate) inputs: Vec<CubeTensor>,
    outputs: Vec<CubeTensor>,
}

impl Launch {
    pub(crate) fn client(&self) -> &Client {
        &self.inputs[0].client
    }

    /// The first stands in for an input that is not there, and that the kernel then does not read.
    pub(crate) fn input(&self, index: usize) -> TensorArg {
        let tensor = self.inputs.get(index).unwrap_or(&self.inputs[0]);
        tensor.clone().into_tensor_arg()
    }

    /// It is row-major. One value stands in for an output that the kernel does not write.
    pub(crate) fn output(&self, index: usize) -> TensorArg {
        let tensor = self.outputs.get(index).cloned();
        let tensor = tensor.unwrap_or_else(|| self.empty(Shape::new([1, 1])));
        tensor.into_tensor_arg()
    }

    /// At least so many cubes.
    pub(crate) fn cubes(&self, count: usize) -> CubeCount {
        calculate_cube_count_elemwise(self.client(), count * THREADS, self.threads())
    }

    /// At least a thread for each of so many `items`.
    pub(crate) fn cubes_for(&self, items: usize) -> CubeCount {
        self.cubes(items.div_ceil(THREADS))
    }

    pub(crate) fn threads(&self) -> CubeDim {
        CubeDim::new_1d(THREADS as u32)
    }

    fn empty(&self, shape: Shape) -> CubeTensor {
        let device = self.inputs[0].device.clone();
        empty_device_contiguous_dtype(self.client().clone(), device, shape, DType::F32)
    }
}

/// Gives outputs of these `dims`, which the `kernel` writes when its turn comes.
pub(crate) fn queue<const OUTPUTS: usize>(
    name: &'static str,
    inputs: &[&Tensor<2>],
    dims: [[usize; 2]; OUTPUTS],
    kernel: impl Fn(&Launch) + Send + Sync + 'static,
) -> [Tensor<2>; OUTPUTS] {
    let inputs = Vec::from_iter(inputs.iter().map(|&tensor| {
        assert_eq!(tensor.dtype(), DType::F32);
        let primitive = tensor.clone().try_into_primitive::<Cube>();
        primitive.expect("the tensor is on a GPU, and outside any graph")
    }));
    let client = inputs[0].client.clone();
    let inputs = Vec::from_iter(inputs.into_iter().map(|tensor| tensor.into_ir()));
    let new = |dims| TensorIr::uninit(client.create_empty_handle(), Shape::new(dims), DType::F32);
    let description = CustomOpIr::new(name, &inputs, &dims.map(new));
    let operation = Queued {
        description: description.clone(),
        kernel,
    };
    let outputs = client.register(
        StreamId::current(),
        OperationIr::Custom(description),
        operation,
    );
    let outputs = Vec::from_iter(outputs.into_iter().map(Tensor::from_primitive::<Cube>));
    outputs
        .try_into()
        .expect("there is a tensor for each output")
}

struct Queued<K> {
    description: CustomOpIr,
    kernel: K,
}

impl<K> fmt::Debug for Queued<K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.description.fmt(formatter)
    }
}

impl<K: Fn(&Launch) + Send + Sync> Operation<Runtime> for Queued<K> {
    fn execute(
        &self,
        handles: &mut HandleContainer<<Runtime as FusionRuntime>::FusionHandle>,
    ) -> Result<(), ExecutionError> {
        let CustomOpIr {
            inputs, outputs, ..
        } = &self.description;
        let fetch = |input| handles.get_float_tensor::<CubeBackend>(input);
        let mut launch = Launch {
            inputs: inputs.iter().map(fetch).collect(),
            outputs: Vec::new(),
        };
        launch.outputs = Vec::from_iter(outputs.iter().map(|out| launch.empty(out.shape.clone())));
        (self.kernel)(&launch);
        for (output, tensor) in outputs.iter().zip(launch.outputs) {
            handles.register_float_tensor::<CubeBackend>(&output.id, tensor);
        }
        Ok(())
    }
}
