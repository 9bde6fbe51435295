<node>
  <interface name="org.omatron.Approver1">
    <!--
     Puts a question, as JSON, to the person. The reply is the answer: deny, once, task or always.
     Only Policy may ask.
     -->
    <method name="Ask">
      <arg name="question" type="s" direction="in"/>
      <arg type="s" direction="out"/>
    </method>
    <!--
     The question with this id no longer needs an answer.
     -->
    <method name="Withdraw">
      <arg name="id" type="s" direction="in"/>
    </method>
  </interface>
</node>
