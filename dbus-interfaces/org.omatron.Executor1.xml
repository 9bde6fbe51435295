<node>
  <interface name="org.omatron.Executor1">
    <!--
     Finds out what an action would land on, and whether the screen is locked. It changes nothing.
     Like every method here, it answers only the owner of org.omatron.Policy1.
     -->
    <method name="Resolve">
      <arg name="action" type="s" direction="in"/>
      <arg name="origin" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     The compositor's name, its lock state, windows and monitors, and on request its keybindings.
     -->
    <method name="Survey">
      <arg name="with_keybinds" type="b" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Whether the screen is locked.
     -->
    <method name="Locked">
      <arg type="b" direction="out"/>
    </method>
    <!--
     Carries out one allowed action and checks that it happened. A screenshot comes as a descriptor.
     -->
    <method name="Perform">
      <arg name="work" type="s" direction="in"/>
      <arg name="outcomes" type="s" direction="out"/>
      <arg name="images" type="a(uh)" direction="out"/>
    </method>
    <!--
     Stops the work with this id, or all work for an empty one.
     -->
    <method name="Cancel">
      <arg name="id" type="s" direction="in"/>
    </method>
  </interface>
</node>
