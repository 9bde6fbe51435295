<node>
  <interface name="org.omatron.Hud1">
    <!--
     Opens the "prompt" or the "panel", or closes it if it is open.
     -->
    <method name="Show">
      <arg name="surface" type="s" direction="in"/>
    </method>
  </interface>
</node>
