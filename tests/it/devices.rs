//! The choice between the processor and the GPU.

use hemilux::study::Device;
use serde_json::json;

use crate::models::{Folder, Obj, device, solve};

#[test]
fn a_run_says_which_device_it_used() {
    let summary = solve(&Obj::room(), json!({ "quality": "draft" })).summary();
    assert_eq!(summary.gpu.is_some(), device() == Device::Gpu);
    let printed = Folder::with(&Obj::room()).run("solve room.obj --up z --units m --only sensors --quality draft");
    assert!(printed.contains(&format!(" s on {}", summary.gpu.as_deref().unwrap_or("the processor"))), "{printed}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_auto_solves_and_gpu_names_the_way_out() {
    let folder = Folder::with(&Obj::room());
    let run = |device: &str| {
        let mut command =
            folder.command(&format!("solve room.obj --up z --units m --only sensors -o {device} --device {device}"));
        command
            .envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path("none.json"))))
            .output()
            .unwrap()
    };
    assert!(run("auto").status.success() && folder.path("auto/sensors.csv").exists());
    let refused = run("gpu");
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(message.contains("no GPU was found") && message.contains("hint: use --device cpu"), "{message}");
    assert!(refused.status.code() == Some(1) && !folder.path("gpu/sensors.csv").exists());
}
