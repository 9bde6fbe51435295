<node>
  <interface name="org.omatron.McpBridge1">
    <!--
     Serves MCP on a Unix stream socket until it closes, and returns at once. The policy's `agents`
     rules know the client as `identity`, and the stream is one task.
     -->
    <method name="Serve">
      <arg name="stream" type="h" direction="in"/>
      <arg name="identity" type="s" direction="in"/>
    </method>
    <!--
     As Serve, with the origin given as JSON. For Agent alone, which ends the task itself.
     -->
    <method name="ServeAs">
      <arg name="stream" type="h" direction="in"/>
      <arg name="origin" type="s" direction="in"/>
    </method>
  </interface>
</node>
