//! Puts shaders together from the files in `shaders/`, constants and a rule's circuit.

use std::fmt::Write;
use std::sync::PoisonError;

use super::device::Gpu;
use super::formula::formula;
use crate::rule::circuit::Circuit;
use crate::rule::netlist::Netlist;

/// WGSL text in the making.
#[derive(Default)]
pub(crate) struct Shader {
    text: String,
    trusted: bool,
}

impl Shader {
    /// Starts with the declarations of `shaders/tile.wgsl`.
    pub fn for_tiles() -> Self {
        Self::default().file(include_str!("../../../shaders/tile.wgsl"))
    }

    pub fn file(mut self, text: &str) -> Self {
        self.text += text;
        self
    }

    pub fn number(self, name: &str, value: u32) -> Self {
        self.file(&format!("const {name}: u32 = {value}u;\n"))
    }

    pub fn flag(self, name: &str, value: bool) -> Self {
        self.file(&format!("const {name}: bool = {value};\n"))
    }

    pub fn wide_number(self, name: &str, value: u64) -> Self {
        self.file(&format!("const {name} = vec2({}u, {}u);\n", value as u32, value >> 32))
    }

    /// Declares `each_NAME`, which calls the function `NAME` with 0, 1 and so on.
    pub fn each(self, name: &str, count: u32) -> Self {
        let calls: String = (0..count).map(|index| format!("    {name}({index}u);\n")).collect();
        self.file(&format!("fn each_{name}() {{\n{calls}}}\n"))
    }

    /// Declares `Summary`, `summarise`, and `next`, which takes the circuits in turn by stage.
    pub fn circuits(self, even: &Circuit, odd: &Circuit) -> Self {
        let slots = even.row.outputs.len();
        let sides = ["west", "centre", "east"].map(String::from);
        let summaries: Vec<String> = ["above", "middle", "below"]
            .iter()
            .flat_map(|row| (0..slots).map(move |slot| format!("{row}[{slot}]")))
            .collect();
        let function = |name: &str, body: &str| {
            let rows = "above: Summary, middle: Summary, below: Summary";
            format!("fn {name}(stage: u32, {rows}) -> vec4<u32> {body}")
        };
        let next = |name: &str, circuit: &Circuit| {
            function(name, &function_body(&circuit.combine, &summaries, "vec4<u32>"))
        };
        let shader = self
            .file(&format!("alias Summary = array<vec4<u32>, {slots}>;\n"))
            .file("fn summarise(west: vec4<u32>, centre: vec4<u32>, east: vec4<u32>) -> Summary ")
            .file(&function_body(&even.row, &sides, "Summary"));
        if even == odd {
            return shader.file(&next("next", even));
        }
        let rows = "(stage, above, middle, below)";
        let choice =
            format!("{{\n    return select(even{rows}, odd{rows}, stage % 2u == 1u);\n}}\n");
        shader.file(&next("even", even)).file(&next("odd", odd)).file(&function("next", &choice))
    }

    /// Leaves out the checks that wgpu adds to every loop, index and division.
    ///
    /// # Safety
    /// Every loop must end, every index and texel must be in range, and no divisor may be zero.
    pub unsafe fn trusted(self) -> Self {
        Self { trusted: true, ..self }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn module(&self, gpu: &Gpu, label: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.text.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
        if !self.trusted {
            return gpu.device.create_shader_module(descriptor);
        }
        let checks = wgpu::ShaderRuntimeChecks::unchecked();
        // SAFETY: whoever called `trusted` vouched for the shader.
        unsafe { gpu.device.create_shader_module_trusted(descriptor, checks) }
    }

    /// A device compiles each text and entry point once.
    pub fn compute_pipeline(
        self,
        gpu: &Gpu,
        entry_point: &'static str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        let mut pipelines = gpu.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let compile = || {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&pipeline_layout(gpu, entry_point, groups)),
                module: &self.module(gpu, entry_point),
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        pipelines.entry((self.text.clone(), entry_point)).or_insert_with(compile).clone()
    }
}

fn function_body(netlist: &Netlist, inputs: &[String], result_type: &str) -> String {
    let mut names = inputs.to_vec();
    let mut body = String::from("{\n");
    for gate in &netlist.gates {
        let expression = formula(gate.table, gate.inputs.map(|wire| names[wire].as_str()));
        let name = format!("wire{}", names.len());
        let _ = writeln!(body, "    let {name} = {expression};");
        names.push(name);
    }
    let outputs: Vec<&str> = netlist.outputs.iter().map(|&wire| names[wire].as_str()).collect();
    format!("{body}    return {result_type}({});\n}}\n", outputs.join(", "))
}

pub(crate) fn pipeline_layout(
    gpu: &Gpu,
    label: &str,
    groups: &[&wgpu::BindGroupLayout],
) -> wgpu::PipelineLayout {
    let groups: Vec<Option<&wgpu::BindGroupLayout>> = groups.iter().copied().map(Some).collect();
    gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(label),
        bind_group_layouts: &groups,
        immediate_size: 0,
    })
}
