//! `dbus-interfaces/` equals what the live services describe.

use std::collections::BTreeMap;

use omatron_protocol::bus::{APPROVER, HUD, ServiceName};
use omatron_tests::{Desktop, assert_generated, checkout};

/// Each interface of ours in an object's introspection, by name.
fn own_interfaces(xml: &str) -> impl Iterator<Item = (String, String)> {
    xml.split("<interface name=\"").filter(|rest| rest.starts_with("org.omatron.")).map(|rest| {
        let (name, body) = (rest.split('"').next().unwrap(), rest.split("</interface>").next().unwrap());
        (name.into(), format!("<node>\n  <interface name=\"{body}</interface>\n</node>\n"))
    })
}

#[test]
fn the_interface_files_equal_the_live_services() {
    let desktop = Desktop::start();
    let _link = desktop.spawn(&["omatronctl", "link"]);
    let mut live = BTreeMap::new();
    for name in ServiceName::ALL.map(ServiceName::bus_name).into_iter().chain([APPROVER, HUD]) {
        let path = name.replace('.', "/");
        let xml = desktop.wait_sh(&format!("busctl --user introspect --xml-interface {name} /{path}"));
        live.extend(own_interfaces(&xml));
        assert!(live.contains_key(name), "{xml}");
    }
    for (name, xml) in &live {
        assert_generated(&format!("dbus-interfaces/{name}.xml"), xml);
        let lines: Vec<_> = xml.lines().map(str::trim).collect();
        for pair in lines.windows(2) {
            let is_member = ["<method", "<signal", "<property"].iter().any(|tag| pair[1].starts_with(tag));
            assert!(!is_member || pair[0].ends_with("-->"), "{name}: {} has no description", pair[1]);
        }
        zbus_xml::Node::try_from(xml.as_str()).unwrap();
    }
    assert_eq!(checkout().join("dbus-interfaces").read_dir().unwrap().count(), live.len());
}
