package azure

import (
	"path"
	"strings"
)

// A NetApp volume group is written with its volumes. Each becomes a resource of
// its own in a capacity pool, and the group's list is a view of those.

const (
	netAppAccountType = "Microsoft.NetApp/netAppAccounts"
	netAppPoolType    = netAppAccountType + "/capacityPools"
	netAppVolumeType  = netAppPoolType + "/volumes"

	groupVolumes = "properties.volumes"
)

func volumeGroupKinds() []*kind {
	return []*kind{{
		name:  netAppAccountType + "/volumeGroups",
		admit: admitVolumeGroup, show: showVolumeGroup, guard: guardVolumeGroup,
	}}
}

// admitVolumeGroup stores the group's volumes, and leaves their IDs in its body.
func admitVolumeGroup(r *request, w *write) error {
	links := []doc{}
	for _, volume := range w.body.docs(groupVolumes) {
		pool := parseID(volume.str("properties.capacityPoolResourceId"))
		if volume.name() == "" || !pool.is(netAppPoolType) || !strings.EqualFold(pool.parent, w.parent.id()) {
			return badRequest("InvalidParameter", "Each volume of %s needs a name, and a capacity pool of the group's account.", w.id())
		}
		id := parseID(pool.path + "/volumes/" + path.Base(volume.name()))
		if r.load(id.path) != nil && !mentions(w.old, id.path) {
			return conflict("VolumeAlreadyExists", "The volume %s exists already.", id.path)
		}
		volume.merge(doc{"location": w.parent.get("location"), "properties": doc{"volumeGroupName": w.body.name()}})
		if err := r.store(id, volume, w.byService); err != nil {
			return err
		}
		links = append(links, doc{"id": id.path})
	}
	w.body.set(groupVolumes, links)
	return nil
}

// volumesOf lists those of a group's volumes that have not been deleted.
func (r *request) volumesOf(group doc) []doc {
	volumes := []doc{}
	for _, link := range group.docs(groupVolumes) {
		if volume := r.find(link.id(), netAppVolumeType); volume != nil {
			volumes = append(volumes, volume.clone())
		}
	}
	return volumes
}

func showVolumeGroup(r *request, group doc) {
	volumes := r.volumesOf(group)
	group.set(groupVolumes, volumes)
	group.set("properties.groupMetaData.volumesCount", len(volumes))
}

func guardVolumeGroup(r *request, group doc) error {
	if volumes := r.volumesOf(group); len(volumes) > 0 {
		return conflict("CannotDeleteResource", "The volume group %s cannot be deleted while it has the volume %s.", group.id(), volumes[0].name())
	}
	return nil
}
