<node>
  <interface name="org.omatron.Scheduler1">
    <!--
     Every job as a JSON array, the soonest first. A damaged file is listed with the state "damaged".
     -->
    <method name="List">
      <arg type="s" direction="out"/>
    </method>
    <!--
     Passes a scheduling action, as JSON, through the gate as the person, and answers with its outcome.
     The approver is null, or the caller's terminal.
     -->
    <method name="Submit">
      <arg name="action" type="s" direction="in"/>
      <arg name="approver" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     What making this job would answer. It makes nothing.
     -->
    <method name="Preview">
      <arg name="action" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Past runs as a JSON array, the newest first: of the job with this id or these words, or of all.
     -->
    <method name="History">
      <arg name="job" type="s" direction="in"/>
      <arg name="limit" type="u" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     Does what is due for this job, and answers when that is over. Its timer calls this.
     -->
    <method name="Fire">
      <arg name="id" type="s" direction="in"/>
    </method>
    <!--
     Makes the timers agree with the job files, and catches up on what was missed.
     -->
    <method name="Sync">
    </method>
    <!--
     Shows the notifications that are waiting. The higher the attempt, the later the next one.
     -->
    <method name="Deliver">
      <arg name="attempt" type="u" direction="in"/>
    </method>
    <!--
     Carries out one allowed action. For Policy alone.
     -->
    <method name="Perform">
      <arg name="work" type="s" direction="in"/>
      <arg type="s" direction="out"/>
      <arg type="a(uh)" direction="out"/>
    </method>
    <!--
     Stops the script with this work id, or all of them for an empty one. For Policy alone.
     -->
    <method name="Cancel">
      <arg name="id" type="s" direction="in"/>
    </method>
  </interface>
</node>
