import "../kit"

Page {
    Heading {
        text: "Omatron's services are not running"
    }

    Line {
        name: "This plugin is only the face. To install the services, run this in a terminal:"
    }

    Source {
        readOnly: true
        text: "cp -r ~/.config/omarchy/plugins/omatron ~/omatron\ncd ~/omatron && cargo xtask install"
    }

    Line {
        name: "If they are installed, `omatronctl doctor` finds what is wrong. This page goes away by itself."
    }
}
