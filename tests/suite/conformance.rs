use crate::support::Sandbox;

#[test]
fn every_engine_and_variant_agrees_with_the_reference() {
    let report = Sandbox::new().run("verify --full").success().stdout;
    let engines: Vec<&str> = report.lines().filter(|line| line.ends_with("cases agree")).collect();
    let mut kernels =
        vec!["gpu, patch", "gpu, overlap", "gpu, shuffle", "gpu, workgroup", "cpu, portable"];
    #[cfg(target_arch = "x86_64")]
    {
        kernels.extend(is_x86_feature_detected!("avx2").then_some("cpu, avx2"));
        kernels.extend(is_x86_feature_detected!("avx512f").then_some("cpu, avx512,"));
    }
    #[cfg(target_arch = "aarch64")]
    kernels.push("cpu, neon");
    for kernel in kernels {
        for mode in ["as usual", "tiny tiles, eager sleep"] {
            let ran = engines.iter().any(|line| line.starts_with(kernel) && line.contains(mode));
            assert!(ran, "no {kernel}, {mode}: {report}");
        }
    }
    assert!(engines.iter().any(|line| line.starts_with("hashlife, portable, tiny memory")));
    assert!(report.ends_with("bit for bit\n"), "{report}");
}

/// Large enough that one pass takes many slices, and with sides past any adapter's texture limit.
#[test]
fn the_fast_engines_agree_on_grids_too_large_for_the_reference() {
    let sandbox = Sandbox::new();
    for size in ["9001x7003", "5000011x3", "3x70001", "4500000x40 --topology bounded"] {
        let [gpu, cpu] = ["gpu", "cpu"].map(|engine| {
            let report =
                sandbox.json(&format!("run --size {size} --seed 5 --gens 83 --engine {engine}"));
            (report["hash"].clone(), report["population"].as_u64().unwrap())
        });
        assert_eq!(gpu, cpu, "{size}");
        assert!(gpu.1 > 1000, "{size}");
    }
}
