# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

requires:
  multicast::cluster::32b: sm_107f ptx 9.4
  override::global_address: sm_107f ptx 9.4
  im2col_no_offs::w: sm_107f ptx 9.4
