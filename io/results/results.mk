# For the digests in journals and provenance.
LDLIBS += -lxxhash
