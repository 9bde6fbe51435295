use super::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

pub struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn read(desktop: &Session, path: &str) -> Self {
        let bytes = desktop.command(&["cat", path]).output().unwrap().stdout;
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut samples).unwrap();
        let pixels = samples.chunks(info.color_type.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]);
        Self { width: info.width as usize, pixels: pixels.collect() }
    }

    fn by_model(desktop: &Session, target: &str) -> Self {
        let outcome = desktop.act_as_model(json!({"do": "screenshot", "target": target, "save": true}));
        Self::read(desktop, outcome["data"]["path"].as_str().unwrap())
    }

    fn by_grim(desktop: &Session) -> Self {
        desktop.sh("grim -l 0 /tmp/grim.png");
        Self::read(desktop, "/tmp/grim.png")
    }

    fn share_of(&self, colour: [u8; 3]) -> f64 {
        self.pixels.iter().filter(|&&pixel| pixel == colour).count() as f64 / self.pixels.len() as f64
    }
}

fn open_coloured(desktop: &Desktop, class: &str, colour: &str) {
    desktop.open(&["foot", "--app-id", class, "-o", &format!("colors.background={colour}"), "cat"]);
}

fn add_sharper_monitor(desktop: &Desktop) {
    desktop.sh("swaymsg 'create_output; output HEADLESS-1 position 0 0; output HEADLESS-2 resolution 1200x900 scale 1.5 position 1280 100'");
}

#[test]
fn a_screenshot_equals_grims_however_the_monitor_is_turned() {
    let desktop = Desktop::start();
    desktop.sh("swaymsg output HEADLESS-1 resolution 320x240");
    open_coloured(&desktop, "one", "00ff00");
    for transform in ["normal", "90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270"] {
        desktop.sh(&format!("swaymsg output HEADLESS-1 transform {transform}"));
        wait_until(transform, || {
            let (own, grims) = (Picture::by_model(&desktop, "screen"), Picture::by_grim(&desktop));
            own.share_of(GREEN) > 0.5 && (own.width, own.pixels) == (grims.width, grims.pixels)
        });
    }
}

#[test]
fn denied_windows_and_notifications_are_masked_on_monitors_of_different_scale() {
    let desktop = Desktop::start();
    desktop.sh("swaymsg output HEADLESS-1 resolution 1280x300");
    add_sharper_monitor(&desktop);
    open_coloured(&desktop, "notes", "00ff00");
    desktop.sh("swaymsg focus output HEADLESS-2");
    open_coloured(&desktop, "mail", "00ff00");
    open_coloured(&desktop, "keepassxc", "ff0000");
    desktop.sh("swaymsg focus output HEADLESS-1");
    desktop.write(".config/mako/config", "background-color=#0000ff\n");
    desktop.sh("notify-send 'Your code is 1234'");
    wait_until("all is drawn", || {
        [RED, GREEN, BLUE].iter().all(|&colour| Picture::by_grim(&desktop).share_of(colour) > 0.0)
    });

    for target in ["screen", "HEADLESS-1", "HEADLESS-2"] {
        let picture = Picture::by_model(&desktop, target);
        assert_eq!([picture.share_of(RED), picture.share_of(BLUE)], [0.0, 0.0], "{target}");
        assert!(picture.share_of(GREEN) > 0.1, "{target}");
    }
    desktop.sh("makoctl dismiss --all; swaymsg workspace 5");
    assert!(
        Picture::by_model(&desktop, "notes").share_of(GREEN) > 0.9,
        "a window out of view is shown for its picture"
    );
    assert_eq!(desktop.workspace(), "5");
    desktop.fail_as_model(json!({"do": "screenshot", "target": "keepassxc"}));
}

#[test]
fn clicks_land_on_the_right_spot_of_either_monitor_and_nowhere_but_in_a_window() {
    let desktop = Desktop::start();
    desktop.allow(&["mouse"]);
    add_sharper_monitor(&desktop);
    desktop.sh("swaymsg 'default_border none; gaps outer all set 0'");
    desktop.open_form("left");
    let mouse = |verb: &str, x: i32, y: i32| json!({"do": "mouse", "action": verb, "x": x, "y": y, "to_x": x + 80, "to_y": y});
    assert_mentions(desktop.fail_as_model(mouse("click", 1500, 300)), "window");
    assert_mentions(desktop.fail_as_model(mouse("click", 1500, 50)), "on no monitor");
    desktop.sh("swaymsg focus output HEADLESS-2");
    desktop.open_form("right");

    let expect = |form, buttons: Value| {
        let count = buttons.as_array().unwrap().len();
        wait_until("the clicks", || desktop.form(form)["buttons"].as_array().unwrap().len() >= count);
        assert_eq!(desktop.form(form)["buttons"], buttons);
    };
    desktop.act_as_model(mouse("right_click", 333, 222));
    expect("left", json!([["down", 3, 333, 222], ["up", 3, 333, 222]]));
    desktop.act_as_model(mouse("click", 1280 + 501, 100 + 333));
    desktop.act_as_model(mouse("drag", 1280 + 20, 100 + 30));
    expect(
        "right",
        json!([["down", 1, 501, 333], ["up", 1, 501, 333], ["down", 1, 20, 30], ["up", 1, 100, 30]]),
    );
    desktop.act_as_model(json!({"do": "mouse", "action": "scroll", "amount": -0.5}));
    wait_until("the scrolling", || desktop.form("right")["scrolled"].as_f64().unwrap() >= 5.0);
}
