<node>
  <interface name="org.omatron.Agent1">
    <!--
     Starts the work that the gate allowed, and answers at once with its handle as "data.run". For Policy alone.
     -->
    <method name="Perform">
      <arg name="work" type="s" direction="in"/>
      <arg type="s" direction="out"/>
      <arg type="a(uh)" direction="out"/>
    </method>
    <!--
     Ends the runs that the work with this id started, or every run for an empty one. For Policy alone.
     -->
    <method name="Cancel">
      <arg name="id" type="s" direction="in"/>
    </method>
    <!--
     Ends a run and its subagents, by its handle or its job's id. An empty one ends them all.
     -->
    <method name="Stop">
      <arg name="run" type="s" direction="in"/>
    </method>
    <!--
     Waits for a run to end, and answers with its reports in the order of its tasks.
     -->
    <method name="Wait">
      <arg name="run" type="s" direction="in"/>
      <arg type="as" direction="out"/>
    </method>
    <!--
     The runs that are under way, as a JSON array of objects with "run", "prompt" and "progress".
     -->
    <method name="Runs">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Runs an unattended task under its job's ceiling, and answers with its report. For Scheduler alone.
     -->
    <method name="RunJob">
      <arg name="job" type="s" direction="in"/>
      <arg name="prompt" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Starts the CLI that routes, ahead of a question. For Intent alone.
     -->
    <method name="Prepare">
    </method>
    <!--
     Puts one question to the CLI that routes, which has no tools. For Intent alone.
     -->
    <method name="Ask">
      <arg name="question" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     The tools that a CLI offers its model, as JSON. An empty name means the one that runs tasks.
     -->
    <method name="Check">
      <arg name="cli" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
  </interface>
</node>
