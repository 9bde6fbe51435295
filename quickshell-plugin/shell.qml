import Quickshell

// The stand-alone configuration. Here `qs.Commons` and `qs.Ui` are the stand-ins beside this file;
// inside the Omarchy shell they are Omarchy's own.
ShellRoot {
    Service {}
}
