<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// Safety: is the gate down whenever a train is on the crossing?
//
// It is not: the train can arrive before a slow gate has closed. A WARNING of 9 is enough.
//
//   horolog check examples/crossing.xml
const int WARNING = 6;  // the least time from the signal to the crossing
const int CLOSING = 8;  // the most time that the gate needs

chan approach, leave;</declaration>
  <template>
    <name>Train</name>
    <declaration>clock x;</declaration>
    <location id="id0" x="0" y="0"><name x="-20" y="-36">away</name></location>
    <location id="id1" x="240" y="0">
      <name x="225" y="-36">near</name>
      <label kind="invariant" x="262" y="-8">x &lt;= 20</label>
    </location>
    <location id="id2" x="120" y="150">
      <name x="92" y="168">crossing</name>
      <label kind="invariant" x="98" y="185">x &lt;= 5</label>
    </location>
    <init ref="id0"/>
    <transition>
      <source ref="id0"/><target ref="id1"/>
      <label kind="synchronisation" x="85" y="-22">approach!</label>
      <label kind="assignment" x="102" y="4">x = 0</label>
    </transition>
    <transition>
      <source ref="id1"/><target ref="id2"/>
      <label kind="guard" x="195" y="66">x &gt;= WARNING</label>
      <label kind="assignment" x="195" y="83">x = 0</label>
    </transition>
    <transition>
      <source ref="id2"/><target ref="id0"/>
      <label kind="synchronisation" x="6" y="72">leave!</label>
    </transition>
  </template>
  <template>
    <name>Gate</name>
    <declaration>clock y;</declaration>
    <location id="id3" x="0" y="0"><name x="-8" y="-36">up</name></location>
    <location id="id4" x="240" y="0">
      <name x="215" y="-36">closing</name>
      <label kind="invariant" x="262" y="-8">y &lt;= CLOSING</label>
    </location>
    <location id="id5" x="120" y="150"><name x="102" y="168">down</name></location>
    <init ref="id3"/>
    <transition>
      <source ref="id3"/><target ref="id4"/>
      <label kind="synchronisation" x="85" y="-22">approach?</label>
      <label kind="assignment" x="102" y="4">y = 0</label>
    </transition>
    <transition>
      <source ref="id4"/><target ref="id5"/>
      <label kind="guard" x="195" y="72">y &gt;= 4</label>
    </transition>
    <transition>
      <source ref="id5"/><target ref="id3"/>
      <label kind="synchronisation" x="6" y="72">leave?</label>
    </transition>
  </template>
  <system>system Train, Gate;</system>
  <queries>
    <query>
      <formula>A[] Train.crossing imply Gate.down</formula>
      <comment>No train meets an open gate.</comment>
    </query>
  </queries>
</nta>
