<alloy>
 <instance bitwidth="4" maxseq="2" mintrace="-1" maxtrace="-1" command="run lend for 2 but exactly 1 Book, exactly 1 Map" filename="testdata/library.als" tracelength="1" looplength="1">
  <sig label="univ" ID="1" builtin="yes"></sig>
  <sig label="Int" ID="2" parentID="1" builtin="yes"></sig>
  <sig label="seq/Int" ID="3" parentID="2" builtin="yes"></sig>
  <sig label="String" ID="4" parentID="1" builtin="yes">
   <atom label="&#34;&lt;Tom &amp; \&#34;Jerry\&#34;&gt;&#34;"></atom>
   <atom label="&#34;Thüringen&#34;"></atom>
  </sig>
  <sig label="this/Cover" ID="5" parentID="1" abstract="yes" enum="yes"></sig>
  <sig label="this/Hard" ID="6" parentID="5" one="yes">
   <atom label="Hard$0"></atom>
  </sig>
  <sig label="this/Soft" ID="7" parentID="5" one="yes">
   <atom label="Soft$0"></atom>
  </sig>
  <sig label="this/Day" ID="8" parentID="1">
   <atom label="Day$0"></atom>
   <atom label="Day$1"></atom>
  </sig>
  <sig label="this/Item" ID="9" parentID="1" abstract="yes"></sig>
  <sig label="this/Book" ID="10" parentID="9">
   <atom label="Book$0"></atom>
  </sig>
  <sig label="this/Map" ID="11" parentID="9">
   <atom label="Map$0"></atom>
  </sig>
  <sig label="this/Rare" ID="12">
   <atom label="Map$0"></atom>
   <type ID="9"></type>
  </sig>
  <sig label="this/Member" ID="13" parentID="1" one="yes">
   <atom label="Member$0"></atom>
  </sig>
  <sig label="days/Ord" ID="14" parentID="1" one="yes" private="yes">
   <atom label="days/Ord$0"></atom>
  </sig>
  <sig label="ordering/Ord" ID="15" parentID="1" one="yes" private="yes">
   <atom label="ordering/Ord$0"></atom>
  </sig>
  <field label="title" ID="16" parentID="9">
   <tuple>
    <atom label="Book$0"></atom>
    <atom label="&#34;&lt;Tom &amp; \&#34;Jerry\&#34;&gt;&#34;"></atom>
   </tuple>
   <tuple>
    <atom label="Map$0"></atom>
    <atom label="&#34;Thüringen&#34;"></atom>
   </tuple>
   <types>
    <type ID="9"></type>
    <type ID="4"></type>
   </types>
  </field>
  <field label="copies" ID="17" parentID="9">
   <tuple>
    <atom label="Book$0"></atom>
    <atom label="-2"></atom>
   </tuple>
   <tuple>
    <atom label="Map$0"></atom>
    <atom label="3"></atom>
   </tuple>
   <types>
    <type ID="9"></type>
    <type ID="2"></type>
   </types>
  </field>
  <field label="cover" ID="18" parentID="10">
   <tuple>
    <atom label="Book$0"></atom>
    <atom label="Soft$0"></atom>
   </tuple>
   <types>
    <type ID="10"></type>
    <type ID="5"></type>
   </types>
  </field>
  <field label="readers" ID="19" parentID="10">
   <tuple>
    <atom label="Book$0"></atom>
    <atom label="0"></atom>
    <atom label="Member$0"></atom>
   </tuple>
   <types>
    <type ID="10"></type>
    <type ID="3"></type>
    <type ID="13"></type>
   </types>
  </field>
  <field label="loans" ID="20" parentID="13">
   <tuple>
    <atom label="Member$0"></atom>
    <atom label="Book$0"></atom>
    <atom label="Day$0"></atom>
   </tuple>
   <tuple>
    <atom label="Member$0"></atom>
    <atom label="Book$0"></atom>
    <atom label="Day$1"></atom>
   </tuple>
   <types>
    <type ID="13"></type>
    <type ID="9"></type>
    <type ID="8"></type>
   </types>
  </field>
  <field label="First" ID="21" parentID="14" private="yes">
   <tuple>
    <atom label="days/Ord$0"></atom>
    <atom label="Day$0"></atom>
   </tuple>
   <types>
    <type ID="14"></type>
    <type ID="8"></type>
   </types>
  </field>
  <field label="Next" ID="22" parentID="14" private="yes">
   <tuple>
    <atom label="days/Ord$0"></atom>
    <atom label="Day$0"></atom>
    <atom label="Day$1"></atom>
   </tuple>
   <types>
    <type ID="14"></type>
    <type ID="8"></type>
    <type ID="8"></type>
   </types>
  </field>
  <field label="First" ID="23" parentID="15" private="yes">
   <tuple>
    <atom label="ordering/Ord$0"></atom>
    <atom label="Hard$0"></atom>
   </tuple>
   <types>
    <type ID="15"></type>
    <type ID="5"></type>
   </types>
  </field>
  <field label="Next" ID="24" parentID="15" private="yes">
   <tuple>
    <atom label="ordering/Ord$0"></atom>
    <atom label="Hard$0"></atom>
    <atom label="Soft$0"></atom>
   </tuple>
   <types>
    <type ID="15"></type>
    <type ID="5"></type>
    <type ID="5"></type>
   </types>
  </field>
  <skolem label="$lend_b" ID="25">
   <tuple>
    <atom label="Book$0"></atom>
   </tuple>
   <types>
    <type ID="10"></type>
   </types>
  </skolem>
  <skolem label="$lend_d" ID="26">
   <tuple>
    <atom label="Day$1"></atom>
   </tuple>
   <types>
    <type ID="1"></type>
   </types>
  </skolem>
 </instance>
</alloy>
